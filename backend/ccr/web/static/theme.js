// Not a module: it has to run before the first paint, or the other theme would flash.
{
  const root = document.documentElement;
  const system = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.dataset.theme = localStorage.getItem("theme") ?? "";

  addEventListener("click", ({ target }) => {
    if (!target.closest?.("#theme")) return;
    const other = (root.dataset.theme || system()) === "dark" ? "light" : "dark";
    // Switching back to the system's theme follows the system again.
    root.dataset.theme = other === system() ? "" : other;
    localStorage.setItem("theme", root.dataset.theme);
  });
}
