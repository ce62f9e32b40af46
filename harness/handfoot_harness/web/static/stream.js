// This module receives the server's events.
//
// A browser allows only six connections to one site, for all of its tabs together. So only the tab that was
// used last keeps a connection open. Other visible tabs ask once a second, and hidden tabs do not ask at all.

const POLL_MILLISECONDS = 1000;
const otherTabs = new BroadcastChannel("handfoot-stream");
let mayStayConnected = false;
let hasSubscribed = false;
let subscription = null;
let events = null;
let timer = 0;

function disconnect() {
  events?.close();
  clearTimeout(timer);
}

function connectLater() {
  disconnect();
  timer = setTimeout(connect, POLL_MILLISECONDS);
}

function connect() {
  disconnect();
  if (!subscription || document.hidden) return;
  const { path, query, handlers } = subscription;
  events = new EventSource(
    `${path}?${new URLSearchParams({ ...query(), ...(!mayStayConnected && { once: 1 }) })}`,
  );
  for (const name of ["pause", "end", "error"]) events.addEventListener(name, connectLater);
  for (const [name, handle] of Object.entries(handlers)) {
    events.addEventListener(name, (event) => handle(event.data && JSON.parse(event.data)));
  }
}

function takeConnection() {
  if (subscription && !document.hidden) {
    mayStayConnected = true;
    otherTabs.postMessage("taken");
  }
  connect();
}

/**
 * Pass the events at `path` to `handlers`, by name. This replaces the page's earlier subscription.
 * After an "end" or an "error" it connects again. `query` returns the parameters for each connection.
 */
export function subscribe(path, query, handlers) {
  const isFirst = !hasSubscribed;
  hasSubscribed = true;
  subscription = { path, query, handlers };
  if (isFirst) takeConnection();
  else connect();
}

export function unsubscribe() {
  subscription = null;
  disconnect();
}

otherTabs.addEventListener("message", () => {
  if (!mayStayConnected) return;
  mayStayConnected = false;
  connectLater();
});
document.addEventListener("visibilitychange", takeConnection);
addEventListener("focus", () => mayStayConnected || takeConnection());
