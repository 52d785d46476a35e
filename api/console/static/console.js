// Sends forms without leaving the page, and keeps the page up to date. All HTML comes from the server.
import { morph } from "./morph.js";

const MOST_CYCLES = 100;
const main = document.querySelector("main");
const byId = (id) => document.getElementById(id);
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

function toast(words) {
  byId("toast").textContent = words;
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => (byId("toast").textContent = ""), 4000);
}

// Forms

addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  if (form.method !== "post") return;
  event.preventDefault();
  const { confirm: question, done } = { ...form.dataset, ...button?.dataset };
  if (form.ariaBusy || (question && !confirm(question))) return;
  const fields = new FormData(form, button);
  fields.set("proof", document.querySelector("meta[name=proof]").content);
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  form.querySelector(".fault")?.remove();
  form.ariaBusy = "true";
  try {
    const headers = { Accept: "text/html, application/problem+json" };
    const response = await fetch(button?.getAttribute("formaction") ?? form.action, { method: "POST", body, headers });
    if (response.ok) await arrive(response, form, done);
    else complain(form, await response.json());
  } catch {
    complain(form, { detail: "Perdure is not answering, so this may not have been done. Check that it is up." });
  } finally {
    form.ariaBusy = null;
  }
});

async function arrive(response, form, done) {
  if (response.redirected && response.url !== location.href.split("#")[0]) {
    sessionStorage.toast = done;
    return location.assign(response.url);
  }
  const page = parse(await response.text());
  form.reset();
  if (main.dataset.stream) update(page);
  else morph(main, page.querySelector("main"));
  if (done) toast(done);
}

function complain(form, { detail, errors }) {
  const input = errors && form.elements[errors[0].field.split(".").pop()];
  const label = input?.labels?.[0]?.firstElementChild.textContent;
  const words = label ? `${label}: ${errors[0].cause}` : detail[0].toUpperCase() + detail.slice(1);
  if (form.matches(".lone")) return toast(words);
  const fault = Object.assign(document.createElement("p"), { className: "fault", role: "alert", kept: true });
  fault.textContent = words;
  form.append(fault);
  input?.closest?.("details")?.setAttribute("open", "");
  input?.focus?.({ preventScroll: true });
  fault.scrollIntoView({ block: "nearest" });
}

// The server refuses too much before reading it, which a browser would report as a lost connection.
addEventListener("change", ({ target }) => {
  if (!target.dataset.most) return;
  const size = [...target.files].reduce((sum, file) => sum + file.size, 0);
  target.setCustomValidity(size > target.dataset.most ? "These are too large. Give a workspace instead." : "");
});

addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
  if (key === "Enter" && (ctrlKey || metaKey) && target.matches("textarea")) target.form.requestSubmit();
});

// Staying current

function update(page) {
  for (const fresh of page.querySelectorAll("[data-live]")) if (byId(fresh.id)) morph(byId(fresh.id), fresh);
}

async function refresh() {
  if (document.hidden || refresh.busy) return;
  refresh.busy = true;
  try {
    // Of a job, only the parts around the page are wanted, and every page of it has those.
    const response = await fetch(main.dataset.stream?.replace(/\/live.*/, "/entries?first=1&last=0") ?? location.href);
    if (response.redirected) return location.reload(); // Signed out.
    if (!response.ok) throw new Error(response.statusText);
    const page = parse(await response.text());
    document.title = page.title;
    update(page);
    if (stream?.readyState === EventSource.CLOSED && page.querySelector("[data-stream]")) follow();
  } catch {
    toast("Perdure is not answering. This page may be out of date.");
  } finally {
    refresh.busy = false;
  }
}

let stream;
let address = main.dataset.stream;

// A browser has few connections to give one host, so a tab that is out of sight lets go of its own.
function follow() {
  stream?.close();
  if (!address || document.hidden) return;
  stream = new EventSource(address);
  stream.addEventListener("parts", ({ data, lastEventId }) => {
    address = address.replace(/\d+$/, lastEventId);
    showParts(parse(JSON.parse(data)));
  });
  stream.addEventListener("delta", ({ data }) => showDelta(JSON.parse(data)));
}

function showParts(parts) {
  const timeline = byId("timeline");
  if (timeline) byId("draft").hidden = true;
  for (const fresh of [...parts.body.children]) {
    if (byId(fresh.id)) morph(byId(fresh.id), fresh);
    else if (timeline && fresh.dataset.cycle) addCycle(timeline, fresh);
  }
}

function addCycle(timeline, cycle) {
  const newest = Number(timeline.firstElementChild?.dataset.cycle ?? 0);
  if (Number(cycle.dataset.cycle) > newest + 1) timeline.replaceChildren(); // A gap must not pass for history.
  timeline.prepend(cycle);
  timeline.children[MOST_CYCLES]?.remove();
  const oldest = timeline.lastElementChild.dataset;
  byId("older").hidden = Number(oldest.cycle) <= 1;
  byId("older").firstElementChild.search = `?before=${oldest.first}`;
}

function showDelta({ index, part, text, cycle }) {
  const draft = byId("draft");
  if (!draft) return;
  if (index === 0) for (const each of draft.querySelectorAll("[data-part]")) each.replaceChildren();
  draft.querySelector("h3").textContent = `Cycle ${cycle.toLocaleString("en")}`;
  draft.querySelector(`[data-part=${part}]`).append(text.replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, "\ufffd"));
  draft.hidden = false;
}

follow();
document.addEventListener("visibilitychange", follow);
if (main.dataset.refresh) {
  setInterval(refresh, main.dataset.refresh * 1000);
  document.addEventListener("visibilitychange", refresh);
}
if (sessionStorage.toast) toast(sessionStorage.toast);
delete sessionStorage.toast;
