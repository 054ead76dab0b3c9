// A GraphQL client on one WebSocket (graphql-transport-ws) that outlives restarts of the service.

/** @typedef {{ code: string, message: string }} Failure */
/** @typedef {{ data?: unknown, errors?: { message: string, extensions?: { code?: string } }[] }} Result */
/**
 * @typedef {object} Operation
 * @property {{ query: string, variables: object }} payload
 * @property {(data: any) => void} onData
 * @property {(failure: Failure) => void} onFailure
 * @property {boolean} repeats Asked again after each answer.
 */

const TOKEN_REFUSED = 4403;
const POLL_MS = 2000;
const LONGEST_BACKOFF_MS = 8000;
const HEARTBEAT_MS = 15_000;
const CATCHING_UP = { code: "RESUBSCRIBE", message: "the service has not answered again yet" };

export class Client {
  /** @type {"connecting" | "live" | "disconnected" | "refused"} */
  state = "connecting";
  /** Why the token was refused or the connection was lost. Empty if the service did not say. */
  reason = "";
  /** @type {Date | undefined} */
  lastHeard;
  /** Called after every message and change of state. */
  onChange = () => {};

  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Set<Operation>} */
  #wanted = new Set();
  /** @type {Map<string, Operation>} By their id on the current socket. */
  #running = new Map();
  #nextId = 0;
  #failedAttempts = 0;
  #awaitsReply = false;
  #retryTimer = 0;
  #pulseTimer = 0;
  #token = "";

  /** @param {URL} url */
  constructor(url) {
    this.url = url.href.replace(/^http/, "ws");
  }

  /** @param {string} token Empty for none. */
  connect(token) {
    this.#hangUp();
    this.#token = token;
    if (this.state !== "disconnected") this.state = "connecting";
    this.#awaitsReply = true;
    this.#pulseTimer = setInterval(() => this.#checkPulse(), HEARTBEAT_MS);
    const socket = (this.#socket = new WebSocket(this.url, "graphql-transport-ws"));
    socket.onopen = () =>
      this.#send({ type: "connection_init", payload: token ? { Authorization: `Bearer ${token}` } : {} });
    socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    socket.onclose = (event) => (event.code === TOKEN_REFUSED ? this.#refused(event.reason) : this.#lost(event.reason));
  }

  /**
   * Keeps a subscription open, or repeats a query, until it is stopped. A failure is reported and then retried.
   * @param {string} query
   * @param {object} variables
   * @param {Operation["onData"]} onData
   * @param {Operation["onFailure"]} onFailure
   * @returns {() => void} Stops it.
   */
  follow(query, variables, onData, onFailure) {
    const operation = { payload: { query, variables }, onData, onFailure, repeats: query.startsWith("query") };
    this.#wanted.add(operation);
    this.#start(operation);
    return () => this.#stop(operation);
  }

  /** @param {Operation} operation */
  #start(operation) {
    if (this.state !== "live" || !this.#wanted.has(operation) || [...this.#running.values()].includes(operation))
      return;
    const id = String(this.#nextId++);
    this.#running.set(id, operation);
    this.#send({ type: "subscribe", id, payload: operation.payload });
  }

  /** @param {Operation} operation */
  #stop(operation) {
    this.#wanted.delete(operation);
    for (const [id, running] of this.#running) {
      if (running === operation && this.#running.delete(id)) this.#send({ type: "complete", id });
    }
  }

  /** @param {{ type: string, id: string, payload: any }} message */
  #receive({ type, id, payload }) {
    this.#awaitsReply = false;
    this.lastHeard = new Date();
    if (type === "connection_ack") {
      // What the page shows is from before the break, until each operation has been answered again.
      if (this.state === "disconnected") for (const operation of this.#wanted) operation.onFailure(CATCHING_UP);
      this.state = "live";
      this.#failedAttempts = 0;
      for (const operation of this.#wanted) this.#start(operation);
    }
    if (type === "ping") this.#send({ type: "pong" });
    if (type === "next") this.#deliver(id, payload);
    if (type === "error") this.#deliver(id, { errors: payload });
    this.onChange();
  }

  /**
   * @param {string} id
   * @param {Result} result
   */
  #deliver(id, { data, errors: [error] = [] }) {
    const operation = this.#running.get(id);
    if (!operation) return;
    const code = error?.extensions?.code ?? "UNKNOWN";
    if (error && code === "UNAUTHENTICATED") return this.#refused(error.message);
    if (error || operation.repeats) {
      this.#running.delete(id);
      setTimeout(() => this.#start(operation), POLL_MS);
    }
    if (error) operation.onFailure({ code, message: error.message });
    else operation.onData(data);
  }

  /** A dead network closes no socket, and a page that stopped updating would look current. */
  #checkPulse() {
    if (this.#awaitsReply) return this.#lost("");
    this.#awaitsReply = true;
    this.#send({ type: "ping" });
  }

  /** @param {string} reason */
  #lost(reason) {
    this.#hangUp();
    this.reason = reason;
    this.state = "disconnected";
    // The jitter keeps open pages from returning all at once.
    const backoff = Math.min(500 * 2 ** this.#failedAttempts++, LONGEST_BACKOFF_MS) * (0.5 + Math.random() / 2);
    this.#retryTimer = setTimeout(() => this.connect(this.#token), backoff);
    this.onChange();
  }

  /** @param {string} reason */
  #refused(reason) {
    this.#hangUp();
    this.state = "refused";
    this.reason = reason;
    this.onChange();
  }

  #hangUp() {
    clearTimeout(this.#retryTimer);
    clearInterval(this.#pulseTimer);
    this.#running.clear();
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = undefined;
  }

  /** @param {object} message */
  #send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }
}
