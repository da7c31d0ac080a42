filterData(0, 0, [
["one/index.html","Firing","Pages","Fire each pot twice, and glaze it in between. Covers: Bisque.",[],[["Bisque","bisque"]],[]],
]);
