//! An SVG chart with a bar for each strategy. Only our own names and numbers go into it.

use super::report::Report;

const WIDTH: f64 = 720.0;
const LABELS: f64 = 160.0;
const BARS: f64 = 430.0;
const TOP: f64 = 40.0;
const ROW: f64 = 28.0;

pub fn draw(report: &Report) -> String {
    let fastest = report.strategies.iter().map(|it| it.speedup).fold(1.0, f64::max);
    let rows = (0u32..).zip(&report.strategies).map(|(row, strategy)| {
        let (y, length) = (TOP + ROW * f64::from(row), BARS * strategy.speedup / fastest);
        let (baseline, name) = (y + 15.0, &strategy.name);
        let (before, after) = (LABELS - 8.0, LABELS + length + 8.0);
        let (speedup, time) = (strategy.speedup, strategy.ns_per_statement);
        format!(
            r##"<text x="{before}" y="{baseline}" text-anchor="end">{name}</text>
<rect x="{LABELS}" y="{y}" width="{length:.1}" height="20" fill="#b5651d"/>
<text x="{after:.1}" y="{baseline}">{speedup:.1}x, {time:.2} ns</text>
"##
        )
    });
    let (rows, count) = (rows.collect::<String>(), report.workloads.len());
    let height = TOP + ROW * report.strategies.len() as f64 + 8.0;
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/>
<text x="12" y="24" font-weight="bold">Speed over the reference engine, and time a statement (geometric means; workloads: {count})</text>
{rows}</svg>
"#
    )
}
