//! Columns of text for the terminal.

use comfy_table::{Row, Table, presets};

/// Rows as lines, with two spaces between their columns.
pub(super) fn columns(rows: impl IntoIterator<Item = impl Into<Row>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows);
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.lines().map(|line| format!("{}\n", line.trim_end())).collect()
}
