// Runs in Jupyter's page, beside a view's frame; see aeviz/ui/hosts/notebook/frame.py.

/** @param {string} page */
const answers = (page) =>
  fetch(new URL("alive", new URL(page, location.href)), { signal: AbortSignal.timeout(20_000) }).then(
    (response) => response.status === 204,
    () => false,
  );

/**
 * Where the frame's own address does not answer, Jupyter is elsewhere, and its proxy may.
 * @param {string} id of the frame's parent @param {string} proxied its address within Jupyter's
 */
export async function findView(id, proxied) {
  const config = document.getElementById("jupyter-config-data")?.textContent;
  const frame = document.querySelector(`#${id} iframe`);
  if (!config || !(frame instanceof HTMLIFrameElement) || (await answers(frame.src))) return;
  const address = JSON.parse(config).baseUrl + proxied;
  if (await answers(address)) frame.src = address;
  else {
    document.querySelector(`#${id} p`)?.removeAttribute("hidden");
    frame.remove();
  }
}
