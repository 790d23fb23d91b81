//! Who pays and who is paid: their names, and the lines that speak of each.

use super::ballot::{Ballot, Spelling};
use super::label;
use super::page::{Excerpt, Line, Page};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    Payee,
    Payer,
}

/// Money goes from a transfer's sender, but to an invoice's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paper {
    Sale,
    Transfer,
}

impl Paper {
    pub fn cues(self, party: Party) -> &'static str {
        match (self, party) {
            (Self::Sale, Party::Payee) => {
                "supplier, vendor, seller, merchant, issuer, store, shop, business, company, payee, \
                 proveedor*, emisor*, comercio, negocio, tienda, empresa, establecimiento"
            }
            (Self::Sale, Party::Payer) => {
                "customer, client, buyer, payer, recipient, bill to, billed to, sold to, cliente, \
                 comprador, receptor, destinatario, senor*, sres, apellido y nombre"
            }
            (Self::Transfer, Party::Payee) => {
                "recipient, beneficiary, payee, receiver, destination, supplier, destinatario, \
                 beneficiario, destino, receptor, proveedor, acreditar"
            }
            (Self::Transfer, Party::Payer) => {
                "sender, payer, origin, source, ordenante, remitente, origen, emisor, pagador, debito"
            }
        }
    }

    /// The party whose details a line begins.
    fn introduced_by(self, line: &Line) -> Option<Party> {
        let opening = line.text.split([':', '\t']).next().unwrap_or_default();
        let opening = opening
            .trim_matches(|it: char| !it.is_alphanumeric())
            .to_lowercase();
        match (self, opening.as_str()) {
            (Self::Transfer, "de" | "desde" | "from") | (Self::Sale, "para" | "to") => {
                Some(Party::Payer)
            }
            (Self::Transfer, "para" | "a" | "to") | (Self::Sale, "de" | "from") => {
                Some(Party::Payee)
            }
            _ => [Party::Payer, Party::Payee]
                .into_iter()
                .find(|&it| line.terms.has(self.cues(it))),
        }
    }

    /// The rows that are about a party. Until another is named, they are about the payee.
    pub fn rows(self, page: &Page, party: Party) -> Vec<usize> {
        let mut current = Party::Payee;
        let is_theirs = |&row: &usize| {
            current = self.introduced_by(&page.lines[row]).unwrap_or(current);
            current == party
        };
        (0..page.lines.len()).filter(is_theirs).collect()
    }
}

pub const NAME: &str = "name, nombre, apellido, razon social, titular, holder, denominacion";
const PARTY_PREPOSITIONS: &str = "de, desde, para, from, to";
/// These may stand in a name's label, but are not one alone.
const LINKS: &str = "y, del, es, a, datos";
/// What ends a company's name, around the world.
const LEGAL_FORMS: &str = "s a, sa, s r l, srl, s a s, sas, s a u, s l, sl, s a c, s a de c v, spa, \
    ltda, eirl, ltd, limited, llc, llp, inc, corp, corporation, plc, plt, gmbh, bhd, berhad, s b, sb";
/// Forms of two words. OCR's slips in them are put right.
const LONG_LEGAL_FORMS: [(&str, &str); 3] = [
    ("sdn~ bhd~", "SDN BHD"),
    ("pte~ ltd~", "PTE LTD"),
    ("pty ltd~", "PTY LTD"),
];
const OWNED_BY: &str = "own* by, operated by, managed by, propiedad de";
const NOT_A_NAME: &str = "invoice~, receipt~, factura~, recibo, ticket, tique, comprobante, original, \
    duplicado, copy, copia, welcome, bienvenid*, thank*, gracias, tel, fax, www, com, cuit, cbu, cvu, \
    alias, date, fecha, total, cash, bill, table, cod";

/// How far down a letterhead reaches.
const LETTERHEAD_LINES: usize = 12;
const MIN_WORD_CONFIDENCE: f32 = 0.75;
/// A name must be read twice alike, and more often than any other.
const FLOOR: f32 = 1.3;
const LEAD: f32 = 0.5;
const SPECK_CONFIDENCE: f32 = 0.6;
/// How much more a name counts if a label or a legal form marks it as one.
const MARKED: f32 = 1.25;
const ODD: f32 = 0.8;

pub fn name(pages: &[Page], paper: Paper, party: Party) -> Option<String> {
    let in_letterhead = paper == Paper::Sale && party == Party::Payee;
    let vote = |page| {
        let rows = paper.rows(page, party);
        let letterhead =
            &rows[..rows.partition_point(|&row| in_letterhead && row < LETTERHEAD_LINES)];
        let marked = labelled(page, &rows, paper.cues(party)).or_else(|| company(page, letterhead));
        let marked = marked.map(|(name, confidence)| (name, MARKED * confidence));
        marked.or_else(|| heading(page, letterhead))
    };
    let ballot: Ballot<_> = pages
        .iter()
        .filter_map(vote)
        .map(doubting_oddities)
        .collect();
    ballot.winner(FLOOR, LEAD).map(|name| name.0)
}

/// OCR can be sure of a "£" for an "&", or a "1" for an "I", but names seldom hold them.
fn doubting_oddities((name, weight): (Spelling, f32)) -> (Spelling, f32) {
    let is_usual = |it: char| it.is_alphabetic() || " .,&'()-/".contains(it);
    let weight = if name.0.chars().all(is_usual) {
        weight
    } else {
        ODD * weight
    };
    (name, weight)
}

fn labelled(page: &Page, rows: &[usize], party_cues: &str) -> Option<(Spelling, f32)> {
    let is_label = |label: &Excerpt| {
        let terms = label.terms();
        let cues = [NAME, party_cues, PARTY_PREPOSITIONS];
        cues.iter().any(|cues| terms.has(cues))
            && terms.besides(&[&cues[..], &[LINKS]].concat()).is_empty()
    };
    let labels = label::labels(page).filter(|(row, label)| rows.contains(row) && is_label(label));
    let mut values = labels.filter_map(|(row, label)| label::value_of(page, row, &label.span));
    let name =
        values.find(|value| is_name(value) && !is_label(value) && !value.text().contains(':'))?;
    Some(Spelling::vote(&name))
}

/// The first name that ends in a legal form.
fn company(page: &Page, rows: &[usize]) -> Option<(Spelling, f32)> {
    rows.iter().find_map(|&row| {
        page.lines[row].columns().find_map(|column| {
            let column = column.after(column.terms().find(OWNED_BY).map_or(0, |cue| cue.end));
            let (start, form) = legal_form(&column)?;
            // What stands before a colon is a label, in whatever language.
            let label = column.text()[..start]
                .rfind(':')
                .map_or(0, |colon| colon + 1);
            let mut stem = without_specks(&column.part(label..start));
            if stem.span.is_empty() {
                // The name was too long for one line.
                stem = without_specks(&page.lines[..row].last()?.columns().next()?);
            }
            let name = Spelling(format!("{} {form}", stem.text()));
            (!stem.terms().is_empty()).then(|| (name, stem.confidence()))
        })
    })
}

/// Where the legal form starts, and how it is written.
fn legal_form<'a>(text: &Excerpt<'a>) -> Option<(usize, &'a str)> {
    let terms = text.terms();
    let long = LONG_LEGAL_FORMS
        .iter()
        .find_map(|(cue, form)| Some((terms.find(cue)?.start, *form)));
    long.or_else(|| {
        let span = terms.find_all(LEGAL_FORMS).find(|span| {
            let after = text.text()[span.end..].trim_start_matches(['.', ' ']);
            (span.start == 0 || text.text()[..span.start].ends_with(' '))
                && !after.starts_with(char::is_alphabetic)
        })?;
        let point = usize::from(text.text()[span.end..].starts_with('.'));
        Some((span.start, &text.text()[span.start..span.end + point]))
    })
}

/// The first line that is clearly read and is neither a title nor an address.
fn heading(page: &Page, rows: &[usize]) -> Option<(Spelling, f32)> {
    let columns = rows.iter().flat_map(|&row| page.lines[row].columns());
    let is_address = |column: &Excerpt| {
        column.confidence() > MIN_WORD_CONFIDENCE
            && !column.terms().is_empty()
            && digits(column) > 3
    };
    let names = columns.map(|column| without_specks(&without_registration(&column)));
    // A note in the margin is read with less confidence, and often without a capital.
    let is_printed =
        |it: &Excerpt| it.confidence() > SPECK_CONFIDENCE && it.text().contains(char::is_uppercase);
    let mut above_address = names.take_while(|column| !is_address(column));
    let name = above_address.find(|it| is_name(it) && is_printed(it))?;
    Some(Spelling::vote(&name))
}

fn digits(text: &Excerpt) -> usize {
    text.text().bytes().filter(u8::is_ascii_digit).count()
}

fn is_name(text: &Excerpt) -> bool {
    let letters = text.text().chars().filter(|it| it.is_alphabetic()).count();
    letters >= 4 && digits(text) <= 2 && !text.terms().has(NOT_A_NAME)
}

/// "Acme (123456-X)" as "Acme".
fn without_registration<'a>(text: &Excerpt<'a>) -> Excerpt<'a> {
    let bracket = text
        .text()
        .rfind('(')
        .filter(|&start| digits(&text.after(start)) > 3);
    text.before(bracket.unwrap_or(text.span.len()))
}

/// Stains and paper edges are read as short, doubtful words at the ends of a line.
fn without_specks<'a>(text: &Excerpt<'a>) -> Excerpt<'a> {
    let solid = text
        .words()
        .filter(|(_, word)| word.text.chars().count() > 2 || word.confidence >= SPECK_CONFIDENCE);
    let span = solid
        .map(|(word, _)| word.span)
        .reduce(|left, right| left.start..right.end);
    let within = span.map(|span| span.start.max(text.span.start)..span.end.min(text.span.end));
    text.line.excerpt(within.unwrap_or_default()).trimmed()
}
