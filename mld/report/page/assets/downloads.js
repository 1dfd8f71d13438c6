// A browser saves no file: link under its name, and a page that was sent alone has no files beside
// it. So what is offered for download is saved from a copy within the page.
const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

async function copyOf(link) {
  const image = link.closest("figure")?.querySelector("img");
  if (image) return bytesOf(image.src.split(",")[1]);
  const packed = new Blob([bytesOf(document.getElementById("documents").textContent)]);
  const unpacked = packed.stream().pipeThrough(new DecompressionStream("deflate"));
  const texts = await new Response(unpacked).json();
  return texts[link.getAttribute("href")];
}

for (const link of document.querySelectorAll("a[download]")) {
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    const file = new Blob([await copyOf(link)], { type: "application/octet-stream" });
    const saver = document.createElement("a");
    Object.assign(saver, { href: URL.createObjectURL(file), download: link.download }).click();
  });
}
