// The dialog that makes a named camera from the picture in the player.
import { api, attempt } from "../api.js";
import { byId, element } from "../dom.js";
import { toClip, zonesOf } from "../result/overlay.js";
import { letter, setUpSketch } from "./sketch.js";

const MOST_POINTS = 26;
const SHAPE_TOLERANCE = 0.02;

function pointRow(point, index) {
  const distance = (key, to) => {
    const input = element("input", { type: "number", min: 0.01, step: "any", required: true, value: point[key] ?? "" });
    input.ariaLabel = `Metres from ${letter(index)} to ${to}`;
    input.oninput = () => (point[key] = input.valueAsNumber);
    return element("label", {}, `to ${to}`, input, "m");
  };
  const fields = [element("span.hint", {}, "Where the tape starts"), distance("to_a_m", "A"), distance("to_b_m", "B")];
  return element("li", {}, element("span.mark", {}, letter(index)), index ? fields.slice(1, index + 1) : fields[0]);
}

export function setUpCameraEditor(analysis, again) {
  const { clip } = analysis.summary;
  const [dialog, video, saved] = [byId("camera"), byId("video"), byId("camera-saved")];
  const form = dialog.querySelector("form");
  const notice = form.querySelector("[role=alert]");
  const showSketch = setUpSketch(byId("camera-picture"), video, clip, place);
  let cameras = [];
  let marks = { points: [], zones: [] };
  let openZone = null; // the one that a click adds a corner to

  function place(pixel) {
    if (form.elements.tool.value === "points") {
      if (marks.points.length < MOST_POINTS) marks.points.push({ pixel });
    } else if (openZone) openZone.pixels.push(pixel);
    else marks.zones.push((openZone = { name: `Zone ${marks.zones.length + 1}`, pixels: [pixel] }));
    show();
  }

  function zoneRow(zone) {
    const name = element("input", { value: zone.name, required: true, maxLength: 80, ariaLabel: "Zone name" });
    name.setCustomValidity(zone.pixels.length < 3 ? "This zone needs three or more corners." : "");
    name.oninput = () => {
      zone.name = name.value;
      showSketch();
    };
    const remove = element("button.quiet", { type: "button" }, "Remove");
    remove.onclick = () => {
      marks.zones = marks.zones.filter((other) => other !== zone);
      openZone = null;
      show();
    };
    return element("li", {}, name, remove);
  }

  function show() {
    byId("camera-points").replaceChildren(...marks.points.map(pointRow));
    byId("camera-zones").replaceChildren(...marks.zones.map(zoneRow));
    byId("undo-point").hidden = !marks.points.length;
    byId("new-zone").hidden = !openZone;
    byId("delete-camera").hidden = !saved.value;
    showSketch(marks);
  }

  const savedCamera = () => cameras.find((camera) => String(camera.id) === saved.value);

  function startFromSaved() {
    const { name = "", calibration = {}, survey = [] } = savedCamera() ?? {};
    const points = survey.map((point) => ({ ...point, pixel: toClip(calibration, clip)(point.pixel) }));
    marks = { points, zones: zonesOf(calibration, clip) };
    openZone = null;
    byId("camera-name").value = name;
    show();
  }

  async function loadCameras(chosenId) {
    cameras = await api("/api/cameras");
    again.offerCameras(cameras, chosenId);
    const sameShape = ({ size }) => size && Math.abs((size[0] * clip.height) / (size[1] * clip.width) - 1) <= SHAPE_TOLERANCE;
    // This form cannot show a lens, or points given in metres through the API, and saving would lose them.
    const editable = cameras.filter(
      ({ calibration, survey }) => sameShape(calibration) && !calibration.camera_matrix && survey.length === calibration.points.length,
    );
    const current = chosenId ?? Number(saved.value);
    saved.replaceChildren(new Option("A new camera", ""), ...editable.map(({ id, name }) => new Option(name, id, false, id === current)));
  }

  async function save(thenAnalyse) {
    const name = byId("camera-name").value.trim();
    const other = cameras.find((camera) => camera.name === name && camera !== savedCamera());
    if (other && !confirm(`Replace the camera called ${name}?`)) return;
    const json = { name, survey: marks.points, calibration: { size: [clip.width, clip.height], zones: marks.zones } };
    await loadCameras((await api("/api/cameras", { method: "POST", json })).id);
    if (thenAnalyse) await again.start();
    else dialog.close();
  }

  async function remove() {
    if (!confirm(`Delete the camera ${savedCamera().name}? Its analyses are kept.`)) return;
    await api(`/api/cameras/${saved.value}`, { method: "DELETE" });
    await loadCameras();
    startFromSaved();
  }

  const open = byId("open-camera");
  video.addEventListener("loadeddata", () => (open.disabled = false));
  video.addEventListener("seeked", () => dialog.open && showSketch());
  open.onclick = () =>
    attempt(open, async () => {
      video.pause();
      await loadCameras();
      dialog.showModal();
      show();
    });
  saved.onchange = startFromSaved;
  byId("undo-point").onclick = () => {
    marks.points.pop();
    show();
  };
  byId("new-zone").onclick = () => {
    openZone = null;
    form.elements.tool.value = "zones";
    show();
  };
  byId("delete-camera").onclick = ({ currentTarget }) => attempt(currentTarget, remove, notice);
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(event.submitter, () => save(event.submitter.value === "analyse"), notice);
  };
}
