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
        await window.Plotly.downloadImage(figure, { format, width, height, scale, filename: data.name });
      } catch {
        message.textContent = "The chart could not be drawn. Let the page load, then try again.";
      }
    };
  }
}
