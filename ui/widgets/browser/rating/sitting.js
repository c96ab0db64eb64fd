// Answers that the server has not confirmed, and the scores chosen for the open sentence. Both outlive a reload.
class Outbox {
  constructor(key) {
    this.key = key;
    let kept = null;
    try {
      kept = key && JSON.parse(sessionStorage.getItem(key));
    } catch {} // storage may be forbidden
    this.answers = kept?.answers ?? [];
    this.draft = kept?.draft ?? null;
  }

  keep() {
    try {
      if (this.key) sessionStorage.setItem(this.key, JSON.stringify({ answers: this.answers, draft: this.draft }));
    } catch {}
  }

  setDraft(draft) {
    this.draft = draft;
    this.keep();
  }

  add(answer) {
    // crypto.randomUUID needs HTTPS.
    const submission = [...crypto.getRandomValues(new Uint32Array(3))].join("-");
    this.answers.push({ ...answer, submission });
    this.setDraft(null);
  }

  confirm(submissions) {
    this.answers = this.answers.filter((answer) => !submissions.includes(answer.submission));
    this.keep();
  }

  // The screen's last complete answer, wherever it has got to.
  given(screen) {
    return this.answers.findLast((answer) => answer.token === screen.token) ?? (screen.scores ? screen : null);
  }
}

// Counts only while the page is in view.
class Stopwatch {
  restart() {
    this.earlier = 0;
    this.since = document.hidden ? null : performance.now();
  }

  followVisibility() {
    this.earlier = this.seconds;
    this.since = document.hidden ? null : performance.now();
  }

  get seconds() {
    return this.earlier + (this.since === null ? 0 : (performance.now() - this.since) / 1000);
  }
}

// A rater's place and what each action does. Actions take effect here at once, so no key waits for the server.
class Sitting {
  constructor(data) {
    this.data = data;
    this.outbox = new Outbox(data.outbox);
    this.watch = new Stopwatch();
    this.notice = "";
    this.isStopped = false;
    this.goTo(this.firstUnrated);
  }

  get screen() {
    return this.data.screens.find((screen) => screen.position === this.at);
  }

  get firstUnrated() {
    let at = this.data.resume_at;
    while (this.outbox.answers.some((answer) => answer.position === at)) at += 1;
    return Math.min(at, this.data.total);
  }

  get hasDraft() {
    return this.screen !== undefined && this.outbox.draft?.token === this.screen.token;
  }

  // What the controls show.
  get answer() {
    const known = this.hasDraft ? this.outbox.draft : this.screen && this.outbox.given(this.screen);
    const scores = known?.scores ?? this.data.criteria.map(() => null);
    return { scores, comment: known?.comment ?? "", marks: known?.marks ?? [] };
  }

  get isComplete() {
    return !this.answer.scores.includes(null);
  }

  get isAnswered() {
    return this.screen !== undefined && this.outbox.given(this.screen) !== null;
  }

  receive(data) {
    const before = this.screen?.token;
    const wasBlank = before !== undefined && !this.isAnswered;
    this.data = data;
    const wasRefused = this.outbox.answers.some((answer) => data.refused.includes(answer.submission));
    this.outbox.confirm([...data.saved, ...data.refused]);
    const wasReplaced = before !== undefined && this.screen !== undefined && this.screen.token !== before;
    if (wasRefused || wasReplaced || this.at > this.firstUnrated) {
      this.goTo(this.firstUnrated);
      this.notice = `After the pause, your unrated ${this.data.units} went to other people. What you had saved is kept.`;
    } else if (wasBlank && this.isAnswered) {
      this.outbox.setDraft(null);
      this.goTo(this.firstUnrated);
      this.notice = "You went on in another tab or on another device. This is where you left off there.";
    } else if (before === undefined) this.watch.restart();
  }

  goTo(at) {
    this.at = at;
    this.active = Math.max(0, this.answer.scores.indexOf(null));
    this.isRevealed = false;
    this.notice = "";
    this.watch.restart();
  }

  edit(change) {
    this.notice = "";
    if (!this.screen) return;
    const draft = { token: this.screen.token, ...this.answer, ...change };
    const given = this.outbox.given(this.screen);
    // The store trims what was typed.
    const stored = ({ scores, comment, marks = [] }) =>
      JSON.stringify([scores, comment, marks], (_, part) => part?.trim?.() ?? part);
    this.outbox.setDraft(given && stored(given) === stored(draft) ? null : draft);
  }

  // Nobody expects to press Next after correcting an answer.
  saveChange() {
    if (this.isAnswered) this.commit();
  }

  // After the last question, keys start again from the first, so typing the scores again corrects them.
  choose(criterion, digit) {
    const { scores, digits } = this.data.criteria[criterion];
    if (!digits.includes(digit)) {
      this.notice = `For this question, press ${digits.slice(0, -1).join(", ")} or ${digits.at(-1)}.`;
      return;
    }
    const score = scores[digits.indexOf(digit)];
    this.edit({ scores: this.answer.scores.map((old, at) => (at === criterion ? score : old)) });
    this.saveChange();
    this.active = criterion;
    this.moveQuestion(1);
  }

  moveQuestion(step) {
    const count = this.data.criteria.length;
    this.active = (this.active + step + count) % count;
  }

  undo() {
    const last = this.answer.scores.findLastIndex((score) => score !== null);
    if (last < 0) return;
    this.edit({ scores: this.answer.scores.map((old, at) => (at === last ? null : old)) });
    this.active = last;
  }

  // Leaving a sentence in any direction saves a complete answer.
  commit() {
    if (!this.hasDraft || !this.isComplete) return;
    const seconds = Math.round(this.watch.seconds * 100) / 100;
    this.outbox.add({ token: this.screen.token, position: this.at, ...this.answer, seconds });
    this.watch.restart();
  }

  next() {
    if (!this.screen) return;
    if (!this.isComplete) {
      this.active = this.answer.scores.indexOf(null);
      this.notice = this.data.protocol === "spans" ? "Mark the errors, or choose “No errors”." : "Answer every question first.";
    } else if (this.screen.feedback && !this.isRevealed) {
      this.isRevealed = true;
    } else {
      this.commit();
      this.goTo(this.at + 1);
    }
  }

  back() {
    if (this.at === 0) return;
    this.commit();
    this.goTo(this.at - 1);
  }

  catchUp() {
    this.commit();
    this.goTo(this.firstUnrated);
  }

  stop() {
    this.commit();
    this.isStopped = true;
  }

  resume() {
    this.isStopped = false;
    this.watch.restart();
  }
}
