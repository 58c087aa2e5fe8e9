// Drawing the figures, fetching key phrases and redrawing a whole long essay each take longer than an edit may.
// They wait until no key has been pressed for this long.
export const PAUSE_MS = 450;
