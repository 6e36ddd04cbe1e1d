from playwright.sync_api import expect

from tests.browser.reading import seek
from tests.processes import wait_for
from tests.stored import analysed, make_playback, second

# What is drawn in the map's strong half, in its still half, and on the contour, in the clip's 160 by 96 pixels.
DRAWN = """() => {
  const canvas = document.getElementById("overlay");
  const scale = canvas.width / 160;
  const drawnAt = ([x, y]) => canvas.getContext("2d").getImageData(x * scale, y * scale, 1, 1).data[3] > 0;
  return [[30, 40], [90, 40], [130, 80]].map(drawnAt);
}"""
SALIENCY = {"box": [20, 20, 100, 60], "map": ["99990000"] * 4, "contour": [[110, 80], [150, 80], [130, 20]]}


def test_the_map_and_contour_are_held_between_segmented_frames_and_can_be_switched_off(page, server, owner, clip):
    update = second(0, [], of=1, speeds=None)
    update.frames[2]["saliency"], update.frames[4]["saliency"] = SALIENCY, None
    analysis = analysed(owner, clip, update)
    make_playback()
    page.goto(f"{server.url}/analyses/{analysis.pk}")

    def shows(*drawn):
        wait_for(lambda: page.evaluate(DRAWN) == list(drawn), 60)

    seek(page, 0.302)
    shows(True, False, True)
    expect(page.get_by_label("Skeletons")).to_be_hidden()
    page.get_by_label("Saliency", exact=True).uncheck()
    shows(False, False, False)
    page.get_by_label("Saliency", exact=True).check()
    shows(True, False, True)
    seek(page, 0.402)
    shows(False, False, False)
