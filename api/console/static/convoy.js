// Shows one tick of a convoy's run at a time.

const slider = document.getElementById("tick");
const button = document.getElementById("play");
let playing = null;

function show() {
  document.querySelectorAll(".frame").forEach((frame, tick) => (frame.hidden = tick !== slider.valueAsNumber));
  if (playing && slider.value === slider.max) toggle();
}

function toggle() {
  if (!playing && slider.value === slider.max) slider.value = 0;
  playing = playing ? clearInterval(playing) : setInterval(() => (slider.stepUp(), show()), 600);
  button.textContent = playing ? "Pause" : "Play";
}

slider.addEventListener("input", show);
button.addEventListener("click", toggle);
