//! A URL's path as a template, in which `{field}` stands for all or part of a segment.

/// The piece of a path between two slashes.
pub struct Segment<'a> {
    /// Each field, with the fixed text before it.
    pub fields: Vec<(&'a str, &'a str)>,
    /// The fixed text after the last field.
    pub ending: &'a str,
}

impl<'a> Segment<'a> {
    /// `None` if a brace is unmatched, or if nothing tells where one field ends and the next begins.
    pub fn parse(mut rest: &'a str) -> Option<Self> {
        let mut fields = Vec::new();
        while let Some((before, opened)) = rest.split_once('{') {
            let (field, after) = opened.split_once('}')?;
            let is_joined = before.is_empty() && !fields.is_empty();
            if is_joined || before.contains('}') || field.is_empty() || field.contains('{') {
                return None;
            }
            fields.push((before, field));
            rest = after;
        }
        (!rest.contains('}')).then_some(Self {
            fields,
            ending: rest,
        })
    }

    /// The texts that stand between two fields.
    pub(super) fn separators(&self) -> impl Iterator<Item = &'a str> {
        self.fields.iter().skip(1).map(|(before, _)| *before)
    }

    /// The `format` of `issues.{format}` picks a representation, and so names no resource.
    pub(super) fn names_resource(&self) -> bool {
        match self.fields[..] {
            [] => false,
            [(before, _)] => !(before.ends_with('.') && self.ending.is_empty()),
            _ => true,
        }
    }
}

/// The fields that a path uses, in order.
pub fn path_fields(path: &str) -> impl Iterator<Item = &str> {
    let segments = path.split('/').filter_map(Segment::parse);
    segments.flat_map(|segment| segment.fields.into_iter().map(|(_, field)| field))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_may_be_any_part_of_a_segment() {
        let fields = Vec::from_iter(path_fields("/v{n}/{id}/{base}...{head}.json"));
        assert_eq!(fields, ["n", "id", "base", "head"]);
        for unreadable in ["{a", "a}", "{}", "{a}{b}", "{{a}}", "}{a}"] {
            assert!(Segment::parse(unreadable).is_none(), "{unreadable}");
        }
    }
}
