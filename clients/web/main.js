// Shows the view that the address names. Each view has its own connection, which ends with it.
import { showLobby } from "./lobby.js";
import { showHeading } from "./notices.js";
import { showReplay } from "./replay.js";
import { showRoom } from "./room.js";
import { currentRoute } from "./routes.js";

let visit = new AbortController();

function showView() {
  visit.abort();
  visit = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  showHeading();
  scrollTo(0, 0);

  const { view, subject } = currentRoute();
  if (view === "room") showRoom(subject, visit.signal);
  else if (view === "replay") showReplay(subject, visit.signal);
  else showLobby(visit.signal);
}

addEventListener("hashchange", showView);
showView();
