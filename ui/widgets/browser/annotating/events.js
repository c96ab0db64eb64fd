// The editor and its carrier are separate components, so they speak through the document.
const [DESK_ANSWERED, EDITOR_LOADED] = ["sortie-desk-answered", "sortie-editor-loaded"];

// Streamlit calls a component again for new data, but cleans up only after the last call.
function listenAnew(root) {
  root.listening?.abort();
  return (root.listening = new AbortController());
}
