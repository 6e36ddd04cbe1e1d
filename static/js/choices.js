// The form that chooses a model and a camera.

/** Ask for labels only when the chosen model takes them, and right under it. */
export function setUpChoices(form) {
  const update = () => {
    const wanted = form.querySelector("[data-takes-labels]:checked")?.closest(".model");
    const field = form.querySelector("[data-labels]");
    field.hidden = form.elements.labels.disabled = !wanted;
    if (wanted && wanted.nextElementSibling !== field) wanted.after(field);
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
