// Hides the rows that a table's menus rule out. The address keeps the choice, for a reload or a link.
for (const form of document.querySelectorAll(".filters")) {
  const menus = [...form.querySelectorAll("select")];
  const table = form.parentNode.querySelector("table");
  const rows = [...table.querySelectorAll("tbody tr:not(.group)")];
  const options = menus.map((menu) => menu.dataset.rows.split(" ").map(Number));
  const key = (menu) => `${form.getAttribute("name")}.${menu.name}`;
  const clear = form.querySelector("button");

  const filter = () => {
    rows.forEach((row, at) => {
      row.hidden = menus.some((menu, m) => menu.value && menu.selectedIndex !== options[m][at]);
    });
    for (const group of table.tBodies) {
      group.hidden = !group.querySelector("tr:not(.group, [hidden])");
    }
    const shown = rows.filter((row) => !row.hidden).length;
    form.querySelector("output").textContent = `${shown} of ${rows.length} rows`;
  };

  const remember = () => {
    const address = new URL(location);
    for (const menu of menus) {
      if (menu.value) address.searchParams.set(key(menu), menu.value);
      else address.searchParams.delete(key(menu));
    }
    filter();
    arrange();
    history.replaceState(null, "", address);
  };

  for (const menu of menus) {
    menu.value = new URLSearchParams(location.search).get(key(menu)) ?? "";
    if (menu.selectedIndex < 0) menu.value = "";
  }
  form.addEventListener("change", remember);
  clear.addEventListener("click", () => {
    form.reset();
    remember();
  });
  form.hidden = false;
  filter();
}
