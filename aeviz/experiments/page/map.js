// A report's map. Choosing a column colours the points by it; a click on a name in the key hides that group.
{
  /** @typedef {{name: string, values: (number | null)[], names?: string[], ticks?: [number[], string[]]}} Column */
  /** @type {{x: number[], y: number[], hints: string[], axes: string[], colours: string[], columns: Column[]}} */
  const { x, y, hints, axes, colours, columns } = JSON.parse(document.getElementById("points")?.textContent ?? "");
  const choice = /** @type {HTMLSelectElement} */ (document.getElementById("colour"));
  const size = Math.max(4, Math.min(9, 280 / Math.sqrt(x.length)));

  /** @param {Column} column @param {string} name @param {(value: number | null) => boolean} holds @param {object} marker */
  const dots = ({ values }, name, holds, marker) => {
    const own = (/** @type {unknown[]} */ all) => all.filter((_, i) => holds(values[i]));
    const look = { mode: "markers", hoverinfo: "text", marker: { size, opacity: 0.8, ...marker } };
    return { name, x: own(x), y: own(y), text: own(hints), ...look };
  };

  /** @param {Column} column */
  const tracesOf = (column) => {
    const { names, values, ticks } = column;
    const missing = dots(column, "missing", (value) => value === null, { color: "#b9b7b0" });
    if (names) {
      const group = (/** @type {string} */ name, /** @type {number} */ n) =>
        dots(column, name, (value) => value === n, { color: colours[n % colours.length] });
      return [...names.map(group), missing];
    }
    const colorbar = { thickness: 14, tickvals: ticks?.[0], ticktext: ticks?.[1] };
    const marker = { color: values.filter((value) => value !== null), colorscale: "Viridis", colorbar };
    return [missing, dots(column, column.name, (value) => value !== null, marker)];
  };

  const draw = () => {
    const column = columns[choice.selectedIndex];
    const [xaxis, yaxis] = axes.map((text) => ({ title: { text }, zeroline: false }));
    const layout = { xaxis, yaxis, height: 600, margin: { t: 30, r: 10 }, showlegend: Boolean(column.names) };
    // Plotly's "Share chart" would upload the rows.
    const config = {
      showSendToCloud: false,
      displaylogo: false,
      responsive: true,
      toImageButtonOptions: { format: "svg", filename: "map" },
    };
    const traces = tracesOf(column).filter((trace) => trace.x.length);
    Reflect.get(window, "Plotly").react("map", traces, { ...layout, hovermode: "closest" }, config);
  };
  choice.addEventListener("change", draw);
  draw();
}
