// Opens the pane that a clicked notification is about. It caches nothing and sees no request.

async function open(fragment) {
  const [page] = await clients.matchAll({ type: "window", includeUncontrolled: true });
  if (!page) return clients.openWindow(registration.scope + fragment);
  page.postMessage(fragment);
  return page.focus();
}

addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.data));
});
