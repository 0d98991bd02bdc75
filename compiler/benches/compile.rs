//! Compile time for generated programs of growing size, which should grow in step.

use std::fmt::Write;

use criterion::{BenchmarkId, Criterion, Throughput};
use multiprogs_compiler::compile_source;

const LINES_PER_FUNCTION: usize = 50;

/// Functions that branch, compute, touch fields and call each other.
fn program(lines: usize) -> Result<String, std::fmt::Error> {
    let mut source =
        String::from(".float health, frags; .vector origin; void(string s) dprint = #25;\n");
    for number in 0..lines / LINES_PER_FUNCTION {
        writeln!(
            source,
            "float(float x, vector v, entity e) f{number} =\n{{\n\tlocal float y;\n\ty = {};",
            number % 500
        )?;
        for step in 0..9 {
            writeln!(
                source,
                "\tif (x > {step} && e.health < y) {{\n\t\tx = x * 3 + v * e.origin - y / 7;"
            )?;
            writeln!(source, "\t\te.frags = e.frags + f{}(x, v, e);", number * step / 9)?;
            writeln!(source, "\t}} else dprint(\"no {step}\\n\");\n\ty = y + (x & 7);")?;
        }
        writeln!(source, "\treturn x; }};")?;
    }
    Ok(source)
}

fn main() -> std::fmt::Result {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut group = criterion.benchmark_group("lines");
    for lines in [10_000, 100_000, 1_000_000] {
        group.throughput(Throughput::Elements(lines as u64));
        group.bench_with_input(
            BenchmarkId::from_parameter(lines),
            &program(lines)?,
            |bencher, source| {
                bencher.iter(|| compile_source(source).expect("the program is valid"));
            },
        );
    }
    Ok(())
}
