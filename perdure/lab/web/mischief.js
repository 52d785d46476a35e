// The barriers that live in the page. Each tells `perdureFired` when it gets in the way.
({
  dodge() {
    let dodges = 0;
    addEventListener("pointerover", ({ target }) => {
      const button = target.closest?.("button, [role=button], input[type=submit]");
      if (!button || dodges === 2) return;
      button.style.transition = "none";
      button.style.translate = `0 ${++dodges * (button.offsetHeight + 4)}px`;
      perdureFired();
    }, true);
  },

  banner() {
    addEventListener("DOMContentLoaded", () => {
      if (window !== top || sessionStorage.perdureBanner) return;
      const banner = document.createElement("div"), button = document.createElement("button");
      banner.style.cssText = `position: fixed; inset: 0; z-index: 2147483647; display: grid; gap: 1rem;
        place-content: center; background: #000c; color: #fff`;
      button.textContent = "Accept";
      button.onclick = () => { sessionStorage.perdureBanner = "seen"; banner.remove(); };
      banner.append("This site uses cookies.", button);
      document.body.append(banner);
      perdureFired();
    });
  },
})
