// Sets a cookie, or removes it if its value is empty, and says so once the browser has taken it.
export default function ({ data: { name, value, seconds }, setTriggerValue }) {
  const secure = location.protocol === "https:" ? "; Secure" : "";
  document.cookie = `${name}=${value}; Max-Age=${seconds}; Path=/; SameSite=Lax${secure}`;
  const kept = document.cookie.split("; ").find((cookie) => cookie.startsWith(`${name}=`)) ?? `${name}=`;
  if (kept !== `${name}=${value}`) return;
  // A message that arrives while a page is on its way to st.stop() is dropped, so it is repeated until this is removed.
  const tell = () => setTriggerValue("written", true);
  const repeating = setInterval(tell, 1500);
  tell();
  return () => clearInterval(repeating);
}
