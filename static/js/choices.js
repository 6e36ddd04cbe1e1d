// The form that chooses a model and a camera.

/** Ask for labels only when the chosen model takes them. */
export function setUpChoices(form) {
  const update = () => {
    const wanted = form.querySelector("[name=model]:checked")?.hasAttribute("data-takes-labels");
    form.querySelector("[data-labels]").hidden = form.elements.labels.disabled = !wanted;
  };
  form.addEventListener("change", update);
  addEventListener("pageshow", update); // the browser may have restored an earlier choice
  update();
}

/** The form's fields, without the empty ones. */
export function chosen(form) {
  const body = new FormData();
  for (const [name, value] of new FormData(form)) if (value !== "") body.append(name, value);
  return body;
}
