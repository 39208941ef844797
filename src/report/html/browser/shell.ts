// What every report does in the browser.
import { find } from "./dom.ts";

/** Reveals the filters, and calls back with their values by name: at once, and after each change. */
export function watchFilters(apply: (values: Readonly<Record<string, string>>) => void): void {
  const form = find<HTMLFormElement>("#filters");
  const fields = [...form.querySelectorAll<HTMLInputElement | HTMLSelectElement>("[name]")];
  const update = (): void => {
    const values = Object.fromEntries(fields.map(({ name, value }) => [name, value]));
    apply(values);
    form.classList.toggle("active", Object.values(values).some(Boolean));
  };
  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", (event) => {
    // The browser would empty the fields only after this event.
    event.preventDefault();
    for (const field of fields) field.value = "";
    update();
  });
  form.hidden = false;
  update();
}

/** Paper cannot be unfolded. Call this last, after anything else that draws for printing. */
export function unfoldForPrinting(): void {
  let opened: HTMLDetailsElement[] = [];
  addEventListener("beforeprint", () => {
    opened = [...document.querySelectorAll<HTMLDetailsElement>("details:not([open])")];
    for (const details of opened) details.open = true;
  });
  addEventListener("afterprint", () => {
    for (const details of opened) details.open = false;
  });
}
