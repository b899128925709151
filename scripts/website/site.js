// The steppers and self-tests. Their HTML was made, and escaped, by the course's own widgets.
for (const stepper of document.querySelectorAll("[data-views]")) {
  const slider = stepper.querySelector("input");
  const toggle = stepper.querySelector("[aria-pressed]");
  const isRaw = () => toggle?.getAttribute("aria-pressed") === "true";
  const draw = () => {
    const [plain, raw] = JSON.parse(stepper.dataset.views);
    stepper.querySelector(".view").innerHTML = (isRaw() ? raw : plain)[slider.value];
  };
  slider.oninput = draw;
  toggle?.addEventListener("click", () => {
    toggle.setAttribute("aria-pressed", !isRaw());
    draw();
  });
  for (const button of stepper.querySelectorAll("[data-move]")) {
    button.onclick = () => {
      const now = slider.valueAsNumber;
      slider.value = { First: 0, Back: now - 1, Next: now + 1, Last: slider.max }[button.dataset.move];
      draw();
    };
  }
}

for (const option of document.querySelectorAll("[data-reply]")) {
  option.onclick = () => (option.parentElement.querySelector("[role=status]").innerHTML = option.dataset.reply);
}
