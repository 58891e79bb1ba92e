// The charts of sound correspondences, and the width of the tableaux.

function drawCharts() {
  const name = `${getSelect("chart-donor").value} ${getSelect("chart-position").value}`;
  // The markup comes from charts.html, which escapes all data.
  const markup = document.querySelector(`script[data-charts="${CSS.escape(name)}"]`)?.textContent;
  getElement("maps").innerHTML = markup ?? '<p class="note">No segment occurs in this position.</p>';
}

/**
 * Lists only the loans counted in a chart cell, clearing the other filters.
 * @param {{title: string, segment: string, deltas: string}} chartCell
 */
function filterByChartCell({ title, segment, deltas }) {
  let row = 0;
  const rows = deltas.split(" ").map((delta) => (row += Number(delta)));
  clearFilters();
  getSelect("status").value = "every";
  view.chartCell = { segment, rows: new Set(rows) };
  getElement("chart-cell").textContent = `${title}  ✕`;
  refreshList();
}

getElement("sounds").addEventListener("change", drawCharts);
getElement("sounds").addEventListener("click", (event) => {
  const button = getClickedButton(event);
  if (!button) return;
  const chartCell = { title: button.title, segment: button.dataset.segment ?? "", deltas: button.dataset.rows ?? "" };
  history.pushState(chartCell, "");
  filterByChartCell(chartCell);
  getElement("pairs").scrollIntoView();
});
// The browser restores the scroll position of each history entry.
addEventListener("popstate", ({ state }) => {
  if (state) filterByChartCell(state);
  else if (view.chartCell) filterByStatus("");
});
drawCharts();

// page.css derives each tableau's font size from its width in em, on screen and in print.
for (const tableau of document.querySelectorAll("table.tableau")) {
  if (!(tableau instanceof HTMLTableElement)) continue;
  const borderWidth = tableau.rows[0].cells.length + 1;
  const widthInEm = (tableau.offsetWidth - borderWidth) / parseFloat(getComputedStyle(tableau).fontSize);
  tableau.style.setProperty("--fitting-size", `calc((96cqw - ${borderWidth}px) / ${widthInEm})`);
}
