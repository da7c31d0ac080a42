filterData(0, 0, [
["guide/firing.html","Firing","Start here","Fire each pot twice, and glaze it in between. Covers: Bisque.",[],[["Bisque","bisque"]],[]],
["guide/glazing.html","Glazing","Start here","Dip the pot for three seconds.",[],[],[]],
["index.html","Kiln","Pages","A manual for a small kiln. Begin with the first firing.",[],[],[]],
["api.yaml.html","Kiln API","Pages","",[],[["Operations","operations"]],[]],
["api/default/start.html","Start a firing","Pages › Operations","POST /firings. Covers: Example request.",[],[["Example request","example-request"],["Responses","responses"],["201","201"]],[]],
]);
