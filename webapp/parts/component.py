"""Mounts one of the JavaScript modules in `assets/` on a page."""

from pathlib import Path
from typing import Any

import streamlit as st

ASSETS = Path(__file__).parents[1] / "assets"

# Streamlit takes a component as one string. Ours only imports the real module, which can then import others. A browser
# does not retry a failed import until the page is reloaded.
_LOADER = """
export default function ({ data: [module, props], parentElement, setTriggerValue }) {
  const send = (value) => setTriggerValue("sent", value);
  import(new URL(`ui/assets/${module}`, document.baseURI)).then(
    ({ mount }) => mount(parentElement, props, send),
    () => (parentElement.innerHTML = '<p class="sf-note" role="alert">Part of this page did not load. Reload it.</p>'),
  );
}
"""


def mount(module: str, *, key: str, **props: Any) -> Any:
    """Calls `mount(element, props, send)` of `assets/MODULE`, and again when Streamlit remounts or the props change.

    When the module calls `send(value)`, the page reruns, and in that run this function returns the value.
    """
    loader = st.components.v2.component("segformer_module", js=_LOADER, isolate_styles=False)
    # `data` is a list because for a dict Streamlit imports pandas, which would slow down the first page.
    return loader(data=[module, props], key=key, on_sent_change=lambda: None).sent
