// An ECharts chart that follows its element's size, the theme, and its removal from the page.

import { init } from "../vendor/echarts/echarts.esm.min.js";
import { el } from "./dom.js";

/** The present value of one of the theme's colours, which a canvas can't take by name. */
export function paint(name) {
  const probe = document.body.appendChild(el("i"));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

class ChartCanvas extends HTMLElement {
  #chart;
  #sizes = new ResizeObserver(() => this.#chart.resize());
  #draw = () => {
    const { tooltip, ...option } = this.option();
    this.#chart.setOption({
      animation: false,
      textStyle: { fontFamily: getComputedStyle(this).fontFamily },
      tooltip: {
        confine: true, padding: [8, 11], borderRadius: 8, transitionDuration: 0,
        backgroundColor: paint("card"), borderColor: paint("line"), ...tooltip,
      },
      ...option,
    }, true);
  };

  connectedCallback() {
    this.#chart = init(this);
    this.#chart.on("click", (point) => this.onpick?.(point));
    this.#draw();
    this.#sizes.observe(this);
    addEventListener("theme", this.#draw);
  }

  disconnectedCallback() {
    removeEventListener("theme", this.#draw);
    this.#sizes.disconnect();
    this.#chart.dispose();
  }
}
customElements.define("chart-canvas", ChartCanvas);

/** `option` gives the ECharts option. A tooltip's formatter must return an element, not a string. */
export function canvas(label, option, onpick) {
  return Object.assign(el("chart-canvas", { role: "img", "aria-label": label }), { option, onpick });
}
