// An on/off setting of the editor's look, kept in localStorage.

export class Preference {
  /** `value` is stored under `name` while the setting is on. Without `remembers` nothing is stored. */
  constructor(name, value, remembers) {
    this.key = `segformer:${name}`;
    this.value = value;
    this.storage = remembers ? localStorage : null;
    this.isOn = this.storage?.getItem(this.key) === value;
  }

  toggle() {
    this.isOn = !this.isOn;
    if (this.isOn) this.storage?.setItem(this.key, this.value);
    else this.storage?.removeItem(this.key);
  }
}
