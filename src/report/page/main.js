// Shows the report's figures.

const { report } = JSON.parse(document.getElementById("data").textContent);
document.getElementById("report").textContent = JSON.stringify(report, null, 2);
