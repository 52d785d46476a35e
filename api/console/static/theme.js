// Light or dark, where the system's is not wanted. It runs before the first paint.
document.documentElement.style.colorScheme = localStorage.theme ?? "";

addEventListener("click", ({ target }) => {
  if (!target.matches("[data-theme]")) return;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (localStorage.theme ?? system) === "dark" ? "light" : "dark";
  if (wanted === system) delete localStorage.theme;
  else localStorage.theme = wanted;
  document.documentElement.style.colorScheme = localStorage.theme ?? "";
});
