// Makes an element look like another, and keeps what a person has opened, typed or focused.

export function morph(old, fresh) {
  if (Number(fresh.dataset.seq) < Number(old.dataset.seq)) return; // It was overtaken on the way.
  for (const { name } of [...old.attributes]) {
    if (!fresh.hasAttribute(name) && name !== "open" && name !== "aria-busy") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value && !(name === "open" && old.seen)) old.setAttribute(name, value);
  }
  const wanted = new Set([...fresh.children].map((child) => child.id));
  for (const child of [...old.children]) if (child.id && !wanted.has(child.id)) child.remove();

  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const match = find(next, child);
    if (!match) {
      old.insertBefore(child, next);
      continue;
    }
    next = dropUntil(next, match).nextSibling;
    if (match.nodeType === Node.ELEMENT_NODE) morph(match, child);
    else if (match.data !== child.data) match.data = child.data;
  }
  dropUntil(next, null);
}

// Ids tell elements apart, and so do forms' actions: what was typed for one thing never moves to another.
const identity = (node) => `${node.nodeName} ${node.getAttribute?.("id")} ${node.getAttribute?.("action")}`;

function find(from, child) {
  const wanted = identity(child);
  for (let node = from; node; node = node.nextSibling) {
    if (!node.kept && identity(node) === wanted) return node;
    if (child.nodeType !== Node.ELEMENT_NODE || (node.id && !child.id)) return null;
  }
  return null;
}

function dropUntil(node, end) {
  while (node !== end) {
    const gone = node;
    node = node.nextSibling;
    if (!gone.kept) gone.remove();
  }
  return end;
}

// Once a person has opened or closed something, it stays so.
addEventListener("click", ({ target }) => {
  const details = target.closest("summary")?.parentElement;
  if (details) details.seen = true;
});
