//! A C struct as text.

/// The definition of `head`, such as `t` or `t : base`, on one line.
pub(crate) fn struct_line(head: &str, members: impl IntoIterator<Item = String>) -> String {
    let members = String::from_iter(members.into_iter().map(|member| member + "; "));
    format!("struct {head} {{ {members}}};")
}
