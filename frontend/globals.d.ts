/** plotly.js, which the app serves as a classic script on pages with a chart. */
declare const Plotly: any;
