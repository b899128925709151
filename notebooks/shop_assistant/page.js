// Text goes into the page only through textContent and append, so that nothing
// a model or a customer writes can become HTML.
const byId = (id) => document.getElementById(id);
const UNREACHABLE = "The app can't be reached. Start it, and reload this page.";
let ticket = null;
let posting = false;

function add(parent, tag, text, className = "") {
  const element = document.createElement(tag);
  element.textContent = text;
  element.className = className;
  parent.append(element);
  return element;
}

function draw(state) {
  byId("who").textContent = state.who;
  byId("chat").hidden = !state.customer;
  byId("notice").textContent = state.notice ?? "";
  if (!state.customer) return;
  ticket = state.ticket;
  byId("customer").textContent = state.customer;
  const paid = state.refunds.map(({ id, euros }) => `€${euros} for order ${id}`);
  byId("refunds").textContent = paid.join(", ") || "none";
  byId("said").replaceChildren();
  for (const { role, text } of state.said) add(byId("said"), "p", text, role);
  byId("pending").replaceChildren();
  for (const call of ticket ? state.pending : []) {
    // Show the call itself, since the model's account of it could be wrong.
    const what = `${call.name} ${call.arguments}`;
    const box = add(byId("pending"), "p", `The assistant wants to run ${what}`);
    add(box, "b", call.meaning);
    for (const [label, approved] of [["Approve", true], ["Refuse", false]]) {
      const fields = { call: call.id, approved };
      const decide = () => post("/decide", fields, () => settle(box));
      // The second click of a double click could land on the next call's button.
      add(box, "button", label).onclick = (click) => click.detail > 1 || decide();
    }
  }
  byId("send").disabled = byId("new-chat").disabled = !ticket;
  if (!ticket) {
    // A turn is running that another tab began, or this one before a reload.
    byId("notice").textContent = "The assistant is still answering.";
    setTimeout(() => posting || refresh(), 1000);
  }
}

function settle(box) {
  box.remove();
  byId("refunds").textContent = "(not known until this turn ends)";
}

async function refresh(problem = "") {
  try {
    draw(await (await fetch("/state")).json());
  } catch {
    problem = UNREACHABLE;
  }
  if (problem) byId("notice").textContent = problem;
  byId("notice").scrollIntoView({ block: "nearest" });  // it is the page's last line
}

async function showAnswer(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let answer = null;
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    answer ??= add(byId("said"), "p", "", "assistant");
    answer.append(piece.value);
    byId("notice").scrollIntoView({ block: "nearest" });
  }
}

async function post(path, fields, onAccepted = () => {}) {
  if (posting) return;
  posting = true;
  byId("notice").textContent = "Working…";
  let problem = "";
  try {
    const body = JSON.stringify({ ticket, ...fields });
    const response = await fetch(path, { method: "POST", body });
    if (response.ok) onAccepted();
    else problem = await response.text();
    if (response.status === 200) await showAnswer(response);
  } catch {
    problem = UNREACHABLE;
  }
  await refresh(problem);
  posting = false;
}

byId("form").onsubmit = (event) => {
  event.preventDefault();
  const text = byId("text").value;
  post("/ask", { text }, () => {
    add(byId("said"), "p", text, "user");
    byId("text").value = "";
  });
};
byId("new-chat").onclick = () => post("/new-chat", {});
for (const button of document.querySelectorAll("[data-customer]")) {
  button.onclick = () => post("/sign-in", { customer: button.dataset.customer });
}
window.onfocus = () => posting || refresh();  // another tab may have changed the chat
refresh();
