// Sending the files that are dropped on the page or chosen, one at a time.
import { jobRow, tidyQueue } from "./jobs.js";
import { byId } from "./page.js";
import { explain, failure } from "./requests.js";

/** `fetch` does not tell how much of a body it has sent. */
const send = (file, report) =>
  new Promise((resolve, reject) => {
    if (file.size > Number(byId("drop").dataset.maxBytes)) return reject(failure("too-large"));
    const sending = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    sending.open("POST", `/api/recordings?${new URLSearchParams({ name: file.name })}`);
    sending.upload.onprogress = ({ loaded, total }) => report(loaded / total || 0);
    // A folder that is dropped cannot be read, which ends here too.
    sending.onerror = () => reject(failure(file.type ? "offline" : "not-audio"));
    sending.onload = () => (sending.status < 300 ? resolve() : reject(failure(sending.response?.code, sending.response?.error)));
    sending.send(file);
  });

/** Call `sent` after each file that the server has taken. */
export function acceptUploads(sent) {
  let [queue, unsent] = [Promise.resolve(), 0];

  function add(file) {
    let row = byId("uploads").appendChild(jobRow({ name: file.name, state: "waiting" }));
    const show = (job) => row.replaceWith((row = jobRow({ name: file.name, ...job })));
    unsent += 1;
    queue = queue.then(async () => {
      try {
        await send(file, (progress) => show({ state: "sending", progress }));
        row.remove();
        sent();
      } catch (error) {
        show({ state: "failed", error: explain(error) });
        tidyQueue();
      }
      unsent -= 1;
    });
    tidyQueue();
  }

  byId("files").addEventListener("change", ({ target }) => {
    [...target.files].forEach(add);
    target.value = "";
  });
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      byId("drop").classList.toggle("over", name === "dragover");
      if (name === "drop") [...event.dataTransfer.files].forEach(add);
    });
  }
  addEventListener("beforeunload", (event) => unsent && event.preventDefault());
}
