// Every page works without this script, which adds filters, copying and keys.
const every = (selector, root = document) => [...root.querySelectorAll(selector)];
const form = document.querySelector("form.filters");

// The words of a directive or of a feature's spelling. A single letter stands for a variable.
const codeWords = (text) => text.toLowerCase().match(/[a-z_][a-z0-9_]+|[+*&|^]+/g) ?? [];

// Whether a pasted clause or directive holds one of a feature's spellings, in its model and language.
const isWrittenIn = (item, query) => {
  const words = codeWords(query);
  const signs = [[/\bomp\b/i, "model=OpenMP"], [/\bacc\b/i, "model=OpenACC"], [/!\$/, "language=Fortran"], [/#\s*pragma/, "language=C"]];
  const holds = (spelling) => spelling.some((word) => /[a-z]/.test(word)) && spelling.every((word) => words.includes(word));
  return signs.every(([sign, facet]) => !sign.test(query) || item.facets.includes(facet)) && item.spellings.some(holds);
};

// The choices live in the address, so that they can be sent as a link, and back and forward go through them.
if (form) {
  const fields = every("select, input", form);
  const items = every("[data-facets]").map((element) => ({
    element,
    facets: JSON.parse(element.dataset.facets),
    // A feature has a part for each toolchain, and the menus must agree on one of them.
    parts: every("[data-part]", element).map((part) => ({ element: part, facets: JSON.parse(part.dataset.part) })),
    spellings: element.dataset.spellings?.split("\n").map(codeWords) ?? [],
    text: (element.querySelector("h3") ?? element).textContent.toLowerCase(),
  }));
  const chosen = () => fields.filter((field) => field.value).map((field) => [field.name, field.value]);
  const apply = () => {
    const query = form.elements.search.value;
    const wanted = chosen().filter(([name]) => name !== "search").map((pair) => pair.join("="));
    const toolchain = wanted.find((facet) => facet.startsWith("toolchain="));
    for (const item of items) {
      const fits = (part) => wanted.every((facet) => item.facets.includes(facet) || part.facets.includes(facet));
      const isFound = query.toLowerCase().split(/\s+/).every((word) => item.text.includes(word)) || isWrittenIn(item, query);
      item.element.hidden = !isFound || ![item, ...item.parts].some(fits);
      for (const part of item.parts) part.element.hidden = Boolean(toolchain) && !part.facets.includes(toolchain);
    }
    for (const group of every(".group")) group.hidden = !group.querySelector("[data-facets]:not([hidden])");
    const shown = items.filter((item) => !item.element.hidden).length;
    form.querySelector("output").textContent = `${shown} of ${items.length} shown`;
  };
  // Typing one query is one step back, not one for each letter.
  let isTyping = false;
  const load = () => {
    const saved = new URLSearchParams(location.hash.slice(1));
    for (const field of fields) field.value = saved.get(field.name) ?? "";
    for (const menu of every("select", form)) menu.selectedIndex = Math.max(menu.selectedIndex, 0);
    isTyping = false;
    apply();
  };
  form.addEventListener("input", ({ target }) => {
    apply();
    const isSearch = target.type === "search";
    history[isSearch && isTyping ? "replaceState" : "pushState"](null, "", `#${new URLSearchParams(chosen())}`);
    isTyping = isSearch;
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("hashchange", load);
  // The browser may put the fields back as they were, after this script has run.
  addEventListener("pageshow", load);
  for (const link of every(".answers a[href^='#']")) link.addEventListener("click", () => form.scrollIntoView());
  form.hidden = false;
  load();
}

for (const button of every("button.copy")) {
  const text = button.closest("figure").querySelector("pre");
  button.addEventListener("click", async () => {
    try {
      // A command is pasted without the line end that would run it at once.
      await navigator.clipboard.writeText(text.children.length > 1 ? text.textContent : text.textContent.trimEnd());
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(text);
      button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
  button.hidden = false;
}

// What scrolls must take the keyboard's focus.
for (const box of every(".scroll, pre")) if (box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight) box.tabIndex = 0;

addEventListener("keydown", (event) => {
  if (!form || event.ctrlKey || event.metaKey || event.altKey) return;
  const isInField = event.target.matches?.("input, select");
  const links = every("[data-facets] a.title").filter((link) => link.offsetParent);
  const step = isInField ? Number(event.key === "Enter" && event.target.type === "search") : { j: 1, k: -1 }[event.key];
  if (event.key === "/" && !isInField) form.elements.search.focus();
  else if (step) links[Math.max(links.indexOf(document.activeElement) + step, 0)]?.focus();
  else return;
  event.preventDefault();
});
