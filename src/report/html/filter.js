// Hides the items that the filters exclude. The choices live in the address, so that they survive
// going to a finding and back, and can be sent as a link.
const form = document.querySelector("form.filters");
if (form) {
  const fields = [...form.querySelectorAll("select, input")];
  const items = [...document.querySelectorAll("[data-facets]")].map((element) => ({
    element,
    facets: new Set(JSON.parse(element.dataset.facets)),
    text: element.textContent.toLowerCase(),
  }));
  const accepts = (item, field) =>
    field.type === "search"
      ? field.value.toLowerCase().split(/\s+/).every((word) => item.text.includes(word))
      : item.facets.has(`${field.name}=${field.value}`);
  const chosen = () => fields.filter((field) => field.value);
  const apply = () => {
    const active = chosen();
    for (const item of items) item.element.hidden = !active.every((field) => accepts(item, field));
    for (const group of document.querySelectorAll(".group")) {
      group.hidden = !group.querySelector("[data-facets]:not([hidden])");
    }
    const shown = items.filter((item) => !item.element.hidden).length;
    form.querySelector("output").textContent = `${shown} of ${items.length} shown`;
  };
  const load = () => {
    const saved = new URLSearchParams(location.hash.slice(1));
    for (const field of fields) field.value = saved.get(field.name) ?? "";
    apply();
  };
  form.addEventListener("input", () => {
    apply();
    history.replaceState(null, "", `#${new URLSearchParams(chosen().map((f) => [f.name, f.value]))}`);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("hashchange", load);
  form.hidden = false;
  load();
}
