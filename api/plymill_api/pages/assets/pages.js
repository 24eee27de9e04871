// Sends forms to the API, takes dropped files, and keeps a page current while work goes on.
(() => {
  "use strict";

  const POLL_MS = 2000;
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];

  function showLocalTimes(within) {
    const format = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
    for (const time of all("time", within)) time.textContent = format.format(new Date(time.dateTime));
  }

  function filledFields(form) {
    return Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
  }

  function jsonRequest(form) {
    return { query: "", body: new Blob([JSON.stringify(filledFields(form))], { type: "application/json" }) };
  }

  // Files and pasted text are the body, and the other fields the query.
  function uploadRequest(form) {
    const query = new URLSearchParams();
    const body = new FormData();
    for (const [name, value] of new FormData(form)) {
      if (value instanceof File) {
        if (value.name) body.append(name, value);
      } else if (name === "pasted") {
        if (value.trim()) body.append("file", new Blob([value]), "pasted text");
      } else if (value.trim() || form.elements[name].defaultValue) {
        // A field that came filled in is sent even when it has been emptied.
        query.append(name, value.trim());
      }
    }
    if (query.has("depth")) query.delete("preset");
    const files = all("input[type=file]", form).flatMap((input) => [...input.files]);
    if ("namedByFile" in form.dataset && !query.has("name")) {
      const more = files.length > 1 ? ` and ${files.length - 1} more` : "";
      query.set("name", files.length ? files[0].name.slice(0, 150) + more : "Pasted games");
    }
    return { query, body: [...body].length ? body : null };
  }

  function tell(form, text, isBad) {
    const output = form.querySelector("output");
    if (!output) return;
    output.textContent = text;
    output.className = isBad ? "notice bad" : "muted";
  }

  const PREVIEWED_LINES = 40;

  function previewLines({ changes, held_back: heldBack, queued_games: queued }) {
    const changed = changes.map(({ subject, name, what, before, after }) => {
      if (subject === "fault") return `${name}: ${after ?? `no longer holds: ${before}`}`;
      if (what === "added" || what === "removed") return `${name}: ${what} (${before ?? after})`;
      return `${name}: ${what.replaceAll("_", " ")} ${before ?? "none"} → ${after ?? "none"}`;
    });
    const lines = [...heldBack.map((each) => each.message), ...changed];
    const more = lines.length - PREVIEWED_LINES;
    return [
      lines.length || queued ? "This would follow. Nothing is changed yet." : "No game or standing would change.",
      ...lines.slice(0, PREVIEWED_LINES),
      ...(more > 0 ? [`And ${more} more.`] : []),
      ...(queued ? [`Games to search: ${queued}.`] : []),
    ];
  }

  function follow(form, answer) {
    const plan = form.dataset;
    const known = { ...filledFields(form), id: answer?.id };
    // Going back or reloading would fill the form in again with what has been sent.
    if (!("json" in plan)) form.reset();
    if (!plan.then) return location.reload();
    const isOneGame = answer?.games?.total === 1 && answer.status !== "reading";
    const path = (isOneGame && plan.thenOne) || plan.then;
    const next = new URL(path.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(known[name])), location);
    const isHere = next.pathname === location.pathname && next.search === location.search;
    if (!isHere) return location.assign(next);
    history.replaceState(null, "", next);
    reloadAfresh();
  }

  // The new page then scrolls to its anchor or its board, and not to where the old one was.
  function reloadAfresh() {
    history.scrollRestoration = "manual";
    location.reload();
  }

  // A form keeps its key until it is edited or answered, so sending it again stores nothing twice.
  const keys = new WeakMap();
  const UNANSWERED = [0, 502, 503, 504];

  const LOGIN_ENDED = "Nothing was sent, as your login has ended. Log in again in another tab, and then send this.";

  function idempotencyKey(form) {
    // randomUUID is not offered over plain HTTP.
    if (!keys.has(form)) keys.set(form, crypto.getRandomValues(new Uint32Array(4)).join("-"));
    return keys.get(form);
  }

  function send(form, isPreview) {
    const plan = form.dataset;
    const { query, body } = "json" in plan ? jsonRequest(form) : uploadRequest(form);
    if (plan.needs && !body) return tell(form, plan.needs, true);
    if (plan.confirm && !confirm(plan.confirm)) return;
    if (isPreview) query.set("preview", "true");
    const [buttons, focused] = [all("button", form), document.activeElement];
    const [method, path] = plan.api.split(" ");
    // Unlike fetch, this tells how far an upload has come.
    const request = new XMLHttpRequest();
    request.open(method, `${path}?${query}`);
    request.setRequestHeader("Idempotency-Key", idempotencyKey(form));
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) =>
      tell(form, loaded < total ? `Sending… ${Math.floor((100 * loaded) / total)}%` : "Reading…");
    request.onloadend = () => {
      for (const button of buttons) button.disabled = false;
      // A button loses the focus while it is disabled.
      if (document.activeElement === document.body) focused.focus({ preventScroll: true });
      if (!UNANSWERED.includes(request.status)) keys.delete(form);
      tell(form, "");
      const isDone = request.status >= 200 && request.status < 300;
      if (isDone && isPreview) tell(form, previewLines(request.response).join("\n"));
      else if (isDone) follow(form, request.response);
      else if (request.status === 401) tell(form, LOGIN_ENDED, true);
      else tell(form, request.response?.detail ?? "The server did not answer. Try again.", true);
    };
    for (const button of buttons) button.disabled = true;
    request.send(body);
  }

  document.addEventListener("input", ({ target }) => keys.delete(target.form));
  // A browser points to the first faulty field only if it can be seen, and otherwise does nothing.
  document.addEventListener("invalid", ({ target }) => {
    target.closest("details")?.setAttribute("open", "");
    if (target !== target.form?.querySelector(":is(input, select, textarea):invalid")) return;
    const name = target.ariaLabel ?? target.labels[0].querySelector("span").firstChild.textContent;
    tell(target.form, `${name.trim()}: ${target.validationMessage}`, true);
  }, true);
  document.addEventListener("submit", (event) => {
    if (!event.target.dataset.api) return;
    event.preventDefault();
    send(event.target, event.submitter?.hasAttribute("data-previews"));
  });

  for (const zone of all(".drop")) {
    const [input, names, remove] = ["input", "strong", "button"].map((name) => zone.querySelector(name));
    const invitation = names.textContent;
    const showNames = () => {
      const chosen = [...input.files].map((file) => file.name);
      names.textContent = chosen.length > 3 ? `${chosen.length} files` : chosen.join(", ") || invitation;
      remove.hidden = !chosen.length;
      zone.classList.remove("over");
    };
    remove.addEventListener("click", () => {
      input.value = "";
      keys.delete(input.form);
      showNames();
      input.focus();
    });
    input.addEventListener("change", showNames);
    addEventListener("pageshow", showNames);
    input.addEventListener("dragenter", () => zone.classList.add("over"));
    input.addEventListener("dragleave", () => zone.classList.remove("over"));
  }

  document.querySelector("#add-game")?.addEventListener("click", () => {
    const last = all(".elo-game").at(-1);
    last.after(last.cloneNode(true));
    const fields = all("input", last.nextElementSibling);
    for (const field of fields) field.value = "";
    fields[0].focus();
  });

  // An arrow key changes a list at each step, so the keyboard has the form's button instead.
  let isByKey = false;
  document.addEventListener("pointerdown", () => (isByKey = false));
  document.addEventListener("change", ({ target }) => {
    if (target.matches(".filters select") && !isByKey) target.form.requestSubmit();
  });

  function closeMenus(isDone) {
    for (const menu of all(".menu[open]").filter(isDone)) {
      if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
      menu.open = false;
    }
  }

  document.addEventListener("click", ({ target }) => closeMenus((menu) => !menu.contains(target) || target.closest("a")));
  document.addEventListener("keyup", ({ key, target }) => key === "Tab" && closeMenus((menu) => !menu.contains(target)));
  document.addEventListener("keydown", ({ key }) => {
    isByKey = true;
    if (key === "Escape") closeMenus(() => true);
  });

  // What the server last sent for each region, so that one that has not changed is left alone.
  const sent = new Map(all("[data-region]").map((region) => [region.id, region.innerHTML]));
  const FOCUSABLE = "a, button, summary, [tabindex]";
  const SCROLLING = ".scrolls, .sheet-frame";

  function update(region, fresh) {
    if (!fresh || sent.get(region.id) === fresh.innerHTML) return;
    sent.set(region.id, fresh.innerHTML);
    const focused = all(FOCUSABLE, region).indexOf(document.activeElement);
    const scrolled = all(SCROLLING, region).map((box) => box.scrollLeft);
    region.replaceChildren(...fresh.childNodes);
    showLocalTimes(region);
    all(SCROLLING, region).forEach((box, index) => (box.scrollLeft = scrolled[index] ?? 0));
    all(FOCUSABLE, region)[focused]?.focus({ preventScroll: true });
  }

  // A live page is fetched again and its regions replaced; with "reload", it is when its wait ends.
  async function poll() {
    const { live } = document.body.dataset;
    const answer = document.hidden ? null : await fetch(location.href).catch(() => undefined);
    if (answer !== null) document.getElementById("offline").hidden = answer?.status < 500;
    if (answer?.redirected || answer?.status === 404) return location.reload();
    const text = answer?.ok && (await answer.text().catch(() => ""));
    if (text) {
      const fresh = new DOMParser().parseFromString(text, "text/html");
      const hasEnded = !fresh.body.dataset.live;
      if (hasEnded && live === "reload") return reloadAfresh();
      for (const region of all("[data-region]")) update(region, fresh.getElementById(region.id));
      document.body.dataset.revision = fresh.body.dataset.revision ?? "";
      if (hasEnded) return awaitEdit();
    }
    setTimeout(poll, POLL_MS);
  }

  // An event's page takes up polling again whenever the event is edited.
  function awaitEdit() {
    const { follows, revision } = document.body.dataset;
    if (!follows) return;
    setTimeout(async () => {
      const answer = document.hidden ? null : await fetch(follows).catch(() => undefined);
      if (answer !== null) document.getElementById("offline").hidden = answer?.status < 500;
      if ([401, 404].includes(answer?.status)) return location.reload();
      const event = await answer?.json().catch(() => null);
      if (event?.revision !== undefined && String(event.revision) !== revision) poll();
      else awaitEdit();
    }, POLL_MS);
  }

  showLocalTimes(document);
  if (document.body.dataset.live) setTimeout(poll, POLL_MS);
  else awaitEdit();
})();
