// Draws PNG and SVG with the Plotly that the page has already loaded, so the server needs no Chrome.
export default function ({ data, parentElement }) {
  const message = parentElement.querySelector("[role=status]");
  for (const button of parentElement.querySelectorAll("button")) {
    button.onclick = async () => {
      const { format } = button.dataset;
      const figure = JSON.parse(data.figure);
      const { width, height } = figure.layout;
      const scale = format === "png" ? data.scale : 1;
      message.textContent = "";
      try {
        const image = await fetch(await window.Plotly.toImage(figure, { format, width, height, scale }));
        // Plotly's own download clicks a link in the page, which would close the menu.
        const link = document.createElement("a");
        link.href = URL.createObjectURL(await image.blob());
        link.download = `${data.name}.${format}`;
        link.click();
        setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
      } catch {
        message.textContent = "The chart could not be drawn. Let the page load, then try again.";
      }
    };
  }
}
