// The first page: its list of recordings, and who is mentioned most.
import { watchJobs } from "./jobs.js";
import { byId, update } from "./page.js";
import { request, thisPage } from "./requests.js";
import { acceptUploads } from "./uploads.js";

async function showMostMentioned() {
  const panel = byId("most-mentioned");
  if (!panel) return;
  panel.innerHTML = await (await request(`/most-mentioned${location.search}`)).text();
  panel.hidden = !panel.children.length;
}

const lookAgain = watchJobs(async () => {
  update(await thisPage());
  await showMostMentioned();
});
acceptUploads(lookAgain);
showMostMentioned().catch(() => {});
