// Keeps a table within its card: first by wrapping its text, and then by giving each row a block.

function fit(box) {
  const clips = () => box.scrollWidth > box.clientWidth + 1;
  box.classList.remove("tight", "stacked");
  box.classList.toggle("tight", clips());
  box.classList.toggle("stacked", clips() && !box.classList.contains("matrix"));
}

class FittedTable extends HTMLElement {
  #width;
  // A change of layout within the observer's own turn would be reported as a loop.
  #sizes = new ResizeObserver(() => requestAnimationFrame(() => this.#fit()));

  #fit() {
    if (this.offsetWidth === this.#width) return;
    this.#width = this.offsetWidth;
    fit(this);
  }

  connectedCallback() {
    this.#fit();
    this.#sizes.observe(this);
  }

  disconnectedCallback() {
    this.#sizes.disconnect();
  }
}
customElements.define("fitted-table", FittedTable);
