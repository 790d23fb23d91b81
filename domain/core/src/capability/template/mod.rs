//! Jinja over a sanitised result, for a `response_template` and for a model's answer.
//!
//! An object's properties are variables, and the whole result is `result`. The result is data only:
//! nothing in it is ever evaluated.

mod filters;
mod subset;

use std::collections::HashSet;
use std::io;

use minijinja::value::{Value as Variable, ValueKind};
use minijinja::{Environment, State, UndefinedBehavior};
use serde_json::{Number, Value};

pub use filters::Reader;

const NAME: &str = "response_template";
const WHOLE_RESULT: &str = "result";
/// Maps a decimal to the digits that the host wrote. No template can spell this name.
const DIGITS: &str = "original digits";
/// Set while printed values are to be framed by NULs. No template can spell this name either.
const IN_PIECES: &str = "in pieces";
/// The engine charges a step for each 64 bytes that it makes too, so this is also 13 MB of memory.
const MAX_STEPS: u64 = 200_000;
const MAX_OUTPUT_BYTES: usize = 256 << 10;

#[derive(Debug)]
pub struct Template(Environment<'static>);

impl Template {
    /// The error says what is wrong and on which line.
    pub fn compile(source: &str) -> Result<Self, String> {
        subset::check_tags(source)?;
        let mut environment = Environment::new();
        for name in subset::NESTING_FILTERS {
            environment.remove_filter(name);
        }
        environment.add_filter("format", subset::format);
        filters::add_to(&mut environment);
        environment.set_fuel(Some(MAX_STEPS));
        environment.set_undefined_behavior(UndefinedBehavior::Chainable);
        environment.set_formatter(|output, state, value| {
            let text = as_written(state, value);
            match state.lookup(IN_PIECES).is_some_and(|it| it.is_true()) {
                true => write!(output, "\0{}\0", text.replace('\0', ""))?,
                false => output.write_str(&text)?,
            }
            Ok(())
        });
        environment
            .add_template_owned(NAME, source.to_owned())
            .map_err(|error| error.to_string())?;
        let template = environment.get_template(NAME).expect("it was just added");
        subset::check_instructions(&template)?;
        Ok(Self(environment))
    }

    /// The variables that the result's properties must supply.
    pub fn variables(&self) -> HashSet<String> {
        let template = self.0.get_template(NAME);
        let mut names = template
            .map(|found| found.undeclared_variables(false))
            .unwrap_or_default();
        names.retain(|name| {
            name != WHOLE_RESULT && self.0.globals().all(|(global, _)| global != name)
        });
        names
    }

    /// `None` if the template fails on this result, runs too long or gives no text.
    pub fn render(&self, result: &Value, reader: Reader) -> Option<String> {
        let text = self.run(result, reader, false)?.replace('\0', "");
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// The output in pieces, which alternate between the template's own text and a printed value.
    /// The source must hold no NUL, and must capture no output with a `set` or `filter` block.
    pub fn render_pieces(&self, result: &Value, reader: Reader) -> Option<Vec<String>> {
        let framed = self.run(result, reader, true)?;
        Some(framed.split('\0').map(str::to_owned).collect())
    }

    fn run(&self, result: &Value, reader: Reader, in_pieces: bool) -> Option<String> {
        let mut digits = Vec::new();
        let whole = variable(result, &mut digits);
        let properties = result
            .as_object()
            .into_iter()
            .flat_map(|members| members.keys());
        let mut scope = vec![
            (WHOLE_RESULT, whole.clone()),
            (DIGITS, Variable::from_pairs(digits)),
            (filters::READER, Variable::from_object(reader)),
            (IN_PIECES, in_pieces.into()),
        ];
        scope.extend(
            properties.filter_map(|name| Some((name.as_str(), whole.get_attr(name).ok()?))),
        );

        let mut output = Capped(Vec::new());
        let template = self.0.get_template(NAME).ok()?;
        template
            .render_captured_to(Variable::from_pairs(scope), &mut output)
            .ok()?;
        String::from_utf8(output.0).ok()
    }
}

/// How a value prints: a decimal with the digits that the host wrote, and null as nothing.
fn as_written(state: &State, value: &Variable) -> String {
    if value.is_none() {
        return String::new();
    }
    let text = value.to_string();
    let digits = state
        .lookup(DIGITS)
        .filter(|_| value.kind() == ValueKind::Number);
    match digits.and_then(|digits| digits.get_attr(&text).ok()) {
        Some(written) if !written.is_undefined() => written.to_string(),
        _ => text,
    }
}

fn variable(value: &Value, digits: &mut Vec<(String, String)>) -> Variable {
    match value {
        Value::Null => Variable::from(()),
        Value::Bool(flag) => Variable::from(*flag),
        Value::String(text) => Variable::from(text.as_str()),
        Value::Number(number) => number_variable(number, digits),
        Value::Array(items) => items.iter().map(|item| variable(item, digits)).collect(),
        Value::Object(members) => Variable::from_pairs(
            members
                .iter()
                .map(|(name, member)| (name.as_str(), variable(member, digits))),
        ),
    }
}

/// A decimal stays a number, so that it can be compared, and is printed as the host wrote it.
fn number_variable(number: &Number, digits: &mut Vec<(String, String)>) -> Variable {
    const EXACT_FLOAT_DIGITS: usize = 15;

    let written = number.as_str();
    let significant = written
        .trim_end_matches('0')
        .bytes()
        .filter(u8::is_ascii_digit)
        .count();
    match (number.as_i128(), number.as_f64()) {
        (Some(integer), _) => Variable::from(integer),
        (None, Some(decimal)) if significant <= EXACT_FLOAT_DIGITS => {
            let decimal = Variable::from(decimal);
            digits.push((decimal.to_string(), written.to_owned()));
            decimal
        }
        _ => Variable::from(written),
    }
}

struct Capped(Vec<u8>);

impl io::Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_OUTPUT_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(source: &str, result: &str) -> Option<String> {
        render_in("en-US", source, result)
    }

    fn render_in(locale: &str, source: &str, result: &str) -> Option<String> {
        let zone = "America/Bogota".parse().unwrap();
        let reader = Reader {
            locale: forgium_text::Locale::parse(locale).unwrap().in_zone(zone),
            now: crate::fixtures::now(),
        };
        let result = serde_json::from_str(result).unwrap();
        Template::compile(source).unwrap().render(&result, reader)
    }

    #[test]
    fn filters_follow_the_locale_and_the_zone() {
        let result = r#"{"rows": [{"n": 0.1, "to": "Ana"}, {"n": 0.2, "to": "Íñigo"}], "cents": -179900,
            "at": "2026-09-05T02:30:00Z", "none": null}"#;
        for (expression, english, spanish) in [
            ("rows|sum(attribute='n')|money('usd')", "$0.30", "US$ 0,30"),
            ("cents|cents('ARS')", "-ARS 1,799.00", "-$ 1.799,00"),
            ("cents|abs|cents('CLP')", "CLP 179,900", "CLP 179.900"),
            ("(cents / 7)|number", "-25,700", "-25.700"),
            ("(100 / 3)|money", "33.33", "33,33"),
            ("at|date", "September 4, 2026", "4 de septiembre de 2026"),
            ("at|time", "9:30 PM", "9:30 p. m."),
            ("at|weekday", "Friday", "viernes"),
            ("at|days_from_today", "3", "3"),
            ("rows|plural('a', 'b') ~ 1|plural('a', 'b')", "ba", "ba"),
            (
                "rows|map(attribute='to')|join_and",
                "Ana and Íñigo",
                "Ana e Íñigo",
            ),
            (
                "rows|selectattr('to', 'like', 'INIG')|list|length",
                "1",
                "1",
            ),
            ("'[' ~ none|money('USD') ~ absent|date ~ ']'", "[]", "[]"),
        ] {
            let shown =
                |locale| render_in(locale, &format!("{{{{ {expression} }}}}"), result).unwrap();
            assert_eq!((&*shown("en-US"), &*shown("es-AR")), (english, spanish));
        }
    }

    #[test]
    fn numbers_compare_as_numbers_and_print_as_written() {
        let source = "{{ id }} {{ price }}{% if price > 1 %} dear{% endif %}";
        let text = render(source, r#"{"id": 8123456789012345679, "price": 1.10}"#);
        assert_eq!(text.as_deref(), Some("8123456789012345679 1.10 dear"));
    }

    #[test]
    fn an_array_is_the_result_and_its_text_stays_text() {
        let text = render("{{ result | join(', ') }}", r#"["<b>", "{{ 7 * 7 }}"]"#);
        assert_eq!(text.as_deref(), Some("<b>, {{ 7 * 7 }}"));
    }

    #[test]
    fn absent_and_null_values_print_nothing() {
        assert_eq!(
            render("[{{ a }}{{ b.c }}]", r#"{"a": null}"#).as_deref(),
            Some("[]")
        );
    }

    #[test]
    fn the_usual_idioms_are_supported() {
        let source = "{% set names = rows | map(attribute='name') | join(', ') %}{{ names }} \
            {% for row in rows if row.kind in ['a', 'b'] %}{{ {'a': 'A'}[row.kind] }}{% endfor %} \
            {% for key, value in rows[0] | items %}{{ value | upper }}{% endfor %}";
        let result = r#"{"rows": [{"kind": "a", "name": "x"}, {"kind": "c", "name": "y"}]}"#;
        assert_eq!(render(source, result).as_deref(), Some("x, y A AX"));
    }

    #[test]
    fn what_could_overflow_the_stack_is_refused() {
        for source in [
            format!("{{{{ a{} }}}}", ".a".repeat(3_900)).as_str(),
            format!("{{{{ {}1 }}}}", "-".repeat(7_900)).as_str(),
            "{% set n = namespace() %}{% set n.x = n %}{{ n }}",
            "{% set a = a[:] %}".repeat(400).as_str(),
            "{% set a = [a, a] %}",
            "{% set a = a, a %}",
            "{% set a = {'a': a} %}",
            "{% set a = dict(a=a) %}",
            "{% set a = a | batch(1) %}",
            "{% for a in b recursive %}{{ loop(b) }}{% endfor %}",
        ] {
            assert!(Template::compile(source).is_err(), "{source}");
        }
        assert_eq!(
            render("{{ result | map('batch', 1) | list }}", "[[1]]"),
            None
        );
    }

    #[test]
    fn a_huge_value_is_never_made() {
        for expression in [
            "'a' * 90000000",
            "('a' * 9999) | replace('a', 'a' * 9999)",
            "range(9999) | join('a' * 9999)",
            "'%99999999s' | format(1)",
            "'a\\nb' | indent(99999999)",
        ] {
            let source = format!("{{{{ ({expression}) | length }}}}");
            assert_eq!(render(&source, "{}"), None, "{source}");
        }
    }

    #[test]
    fn an_odd_format_fails_and_does_not_panic() {
        let result = r#"{"año": 2027, "day": 2, "pattern": "%(ñ"}"#;
        assert_eq!(render("{{ '%(año)s' | format(result) }}", result), None);
        assert_eq!(render("{{ pattern | format(day) }}", result), None);
        assert_eq!(render("{{ '%.70000e' | format(day) }}", result), None);
        let text = render(
            "{{ 'día %(day)02d (año), %(day).2f%%' | format(result) }}",
            result,
        );
        assert_eq!(text.as_deref(), Some("día 02 (año), 2.00%"));
    }

    #[test]
    fn a_runaway_template_gives_no_text() {
        let source =
            "{% for a in range(9999) %}{% for b in range(9999) %}x{% endfor %}{% endfor %}";
        assert_eq!(render(source, "{}"), None);
    }
}
