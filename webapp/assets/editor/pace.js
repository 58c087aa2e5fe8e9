// Drawing the figures, fetching key phrases and redrawing a whole long essay are too slow to do at every edit. They
// wait until no key has been pressed for this long.
export const PAUSE_MS = 450;
