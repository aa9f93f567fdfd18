// Runs in the page's own world, and in workers. It shifts the time that they see, which then runs on by itself.
// Timers stay real ones, so that nothing differs until the clock is advanced.
"use strict";
{
  const global = /** @type {any} */ (globalThis);
  const KEY = Symbol.for("aite.clock");
  const { apply, construct, defineProperty, getOwnPropertyDescriptor } = Reflect;
  const RealDate = Date;
  const realTime = Date.now;
  let offset = 0;
  /** How far the clock had been advanced when this document began, and how far it has been now. */
  let [advancedBefore, advanced] = [0, 0];
  let hasStarted = false;
  let advancing = Promise.resolve();

  const time = () => Math.floor(realTime() + offset + advanced);
  const skipped = () => advanced - advancedBefore;

  /**
   * @param {any} owner
   * @param {string} name
   * @param {(call: Function, receiver: any, values: any[]) => unknown} handler
   */
  const wrap = (owner, name, handler) => {
    if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply: handler });
  };

  /**
   * @param {any} owner
   * @param {string} name
   * @param {(value: any) => unknown} change
   */
  const wrapGetter = (owner, name, change) => {
    const { get, ...rest } = /** @type {any} */ (getOwnPropertyDescriptor(owner, name));
    const changed = new Proxy(get, { apply: (call, receiver) => change(apply(call, receiver, [])) });
    defineProperty(owner, name, { ...rest, get: changed });
  };

  const shiftDates = () => {
    wrap(RealDate, "now", time);
    global.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
      construct: (kind, values, made) => construct(kind, values.length ? values : [time()], made),
      apply: () => new RealDate(time()).toString(),
    });
    const formats = Intl.DateTimeFormat.prototype;
    wrapGetter(
      formats,
      "format",
      (format) =>
        (date = time()) =>
          format(date),
    );
    wrap(formats, "formatToParts", (call, receiver, [date = time()]) => apply(call, receiver, [date]));
    const { Now, Instant } = global.Temporal ?? {};
    const zoned = (zone = Now.timeZoneId()) => Now.instant().toZonedDateTimeISO(zone);
    wrap(Now, "instant", () => Instant.fromEpochMilliseconds(time()));
    wrap(Now, "zonedDateTimeISO", (_, __, [zone]) => zoned(zone));
    for (const kind of ["DateTime", "Date", "Time"])
      wrap(Now, `plain${kind}ISO`, (_, __, [zone]) => zoned(zone)[`toPlain${kind}`]());
  };

  const shiftStopwatches = () => {
    wrap(Performance.prototype, "now", (call, receiver) => apply(call, receiver, []) + skipped());
    wrapGetter(Performance.prototype, "timeOrigin", (origin) => origin + offset + advancedBefore);
    wrapGetter(Event.prototype, "timeStamp", (stamp) => stamp + skipped());
    wrap(global, "requestAnimationFrame", (call, _, [callback]) =>
      apply(call, global, [(/** @type {number} */ at) => callback(at + skipped())]),
    );
  };

  /** @typedef {{run: () => void, due: number, every: number | null, real: number}} Timer `due` is as `time` counts. */
  /** @type {Map<number, Timer>} */
  const timers = new Map();
  /** @type {{set: Function, clear: Function}} */
  let real;

  /**
   * @param {number} id
   * @param {Timer} timer
   */
  const schedule = (id, timer) => {
    apply(real.clear, global, [timer.real]);
    timer.real = apply(real.set, global, [() => fire(id, timer), timer.due - time()]);
  };

  /**
   * @param {number} id
   * @param {Timer} timer
   */
  const fire = (id, timer) => {
    if (timer.every === null) {
      timers.delete(id);
      apply(real.clear, global, [timer.real]);
    } else {
      timer.due = Math.max(timer.due + Math.max(timer.every, 4), time());
      schedule(id, timer);
    }
    timer.run();
  };

  const trackTimers = () => {
    // A worker that has not started may not have these yet.
    for (const name of ["setTimeout", "setInterval", "clearTimeout", "clearInterval"])
      global[name] ??= (/** @type {any[]} */ ...values) => apply(Object.getPrototypeOf(global)[name], global, values);
    real = { set: global.setTimeout, clear: global.clearTimeout };
    for (const name of ["setTimeout", "setInterval"]) {
      wrap(global, name, (call, _, [callback, given, ...values]) => {
        if (typeof callback !== "function") return apply(call, global, [callback, given]);
        const delay = Math.max(Number(given) | 0, 0);
        const run = () => apply(callback, global, values);
        /** @type {Timer} */
        const timer = { run, due: time() + Math.max(delay, 1), every: name === "setInterval" ? delay : null, real: 0 };
        const id = (timer.real = apply(real.set, global, [() => fire(id, timer), delay]));
        timers.set(id, timer);
        return id;
      });
    }
    for (const name of ["clearTimeout", "clearInterval"]) {
      wrap(global, name, (call, _, [id]) => {
        apply(call, global, [timers.get(Number(id))?.real ?? id]);
        timers.delete(Number(id));
      });
    }
    const later = global.setTimeout;
    wrap(AbortSignal, "timeout", (_, __, [delay]) => {
      const controller = new AbortController();
      later(() => controller.abort(new DOMException("signal timed out", "TimeoutError")), delay);
      return controller.signal;
    });
  };

  /** Promises that a timer has settled go on before the next one fires. */
  const nextTask = () =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve(port1.close());
      port2.postMessage(0);
    });

  /** @param {number} total */
  const advanceTo = async (total) => {
    if (total <= advanced) return;
    const end = time() + total - advanced;
    for (;;) {
      /** @type {[number, Timer] | undefined} */
      let next;
      for (const one of timers) if (one[1].due <= end && (!next || one[1].due < next[1].due)) next = one;
      if (!next) break;
      advanced = Math.min(total, advanced + Math.max(next[1].due - time(), 0));
      try {
        fire(...next);
      } catch (error) {
        reportError(error);
      }
      await nextTask();
    }
    advanced = total;
    for (const one of timers) schedule(...one);
  };

  // A pop-up's first page keeps the window of the blank one before it.
  if (!global[KEY]) {
    const clock = {
      /**
       * Before the page's own scripts.
       * @param {number} ahead
       * @param {number} total
       */
      start(ahead, total) {
        [offset, advancedBefore, advanced] = [ahead, total, total];
        if (hasStarted) return;
        hasStarted = true;
        shiftDates();
        shiftStopwatches();
        trackTimers();
      },
      advanceTo: (/** @type {number} */ total) => (advancing = advancing.then(() => advanceTo(total))),
    };
    defineProperty(global, KEY, { value: clock });
  }
}
