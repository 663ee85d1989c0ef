for (const panel of document.querySelectorAll(".quadrangles")) {
  const slider = panel.querySelector("input");
  slider.addEventListener("input", () => {
    panel.querySelector(".lambda").textContent = slider.value;
    for (const shape of panel.querySelectorAll(".moves")) {
      shape.setAttribute("transform", `translate(${shape.dataset.shift * slider.value} 0)`);
    }
  });
}

for (const frame of document.querySelectorAll(".samples figure")) {
  frame.addEventListener("click", () => frame.classList.toggle("large"));
}

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll("details")) folded.open = true;
});
