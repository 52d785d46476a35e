// Describes the page, and keeps its controls where `Tab` can find them by number.
([mostControls, mostText]) => {
  const roles = ["button", "link", "checkbox", "radio", "switch", "tab", "menuitem", "option", "textbox", "combobox"];
  const usable = `a[href], button, input, select, textarea, summary, [contenteditable=""], [contenteditable=true],
    ${roles.map((role) => `[role=${role}]`)}`;
  const within = (root) => [...root.querySelectorAll("*")].flatMap((each) =>
    [...(each.matches(usable) ? [each] : []), ...(each.shadowRoot ? within(each.shadowRoot) : [])]);
  const shown = within(document).filter((each) => each.checkVisibility({ visibilityProperty: true }));
  const controls = (window[Symbol.for("perdure.controls")] = shown.slice(0, mostControls));

  const line = (text) => (text || "").replace(/\s+/g, " ").trim();
  const pressed = (each) => each.matches("input:is([type=submit], [type=button], [type=reset])");
  const role = (each) => {
    if (roles.includes(each.role)) return each.role;
    if (each.matches("input:is([type=checkbox], [type=radio], [type=password])")) return each.type;
    if (each.matches("button, summary") || pressed(each)) return "button";
    return { a: "link", select: "select" }[each.localName] || "textbox";
  };
  const name = (each) => [
    each.ariaLabelledByElements?.map((label) => label.textContent).join(" "),
    each.ariaLabel,
    each.labels?.[0]?.innerText.replace(each.innerText, ""),
    pressed(each) ? each.value : each.matches("select") || each.isContentEditable ? "" : each.innerText,
    each.placeholder, each.title, each.querySelector("img")?.alt, each.getAttribute("name"),
  ].map(line).find(Boolean) || "";
  const value = (each) => {
    if (each.type === "password") return null;
    if (each.matches("select")) return each.selectedOptions[0]?.label ?? "";
    return role(each) === "textbox" ? (each.value ?? each.innerText).slice(0, 4096) : null;
  };
  const remark = (each) => [
    each.disabled && "disabled",
    (each.checked || each.ariaChecked === "true") && "checked",
    each.options && `one of: ${[...each.options].slice(0, 50).map((option) => line(option.label)).join(", ")}`,
  ].filter(Boolean).join("; ").slice(0, 2000);

  const text = (document.body?.innerText || "").replace(/\n\s*\n/g, "\n").trim();
  const cut = text.length > mostText || shown.length > mostControls ? "\n(The page is longer than this.)" : "";
  const described = controls.map((each) => [role(each), name(each).slice(0, 200), value(each), remark(each)]);
  return [described, text.slice(0, mostText) + cut];
}
