//! Which differences of one letter are slips of the finger, and which make another name.

/// In a shorter word, one letter more or less is as likely another word as a slip.
const MIN_LETTERS_FOR_A_SLIP: usize = 6;
/// Longer words than these seldom have a neighbour that is another name.
const MIN_LETTERS_TO_DROP_ANY: usize = 8;
const MIN_LETTERS_FOR_ANY_SLIP: usize = 9;
/// In these, each letter is easily typed for the one beside it.
const SOUNDING_ALIKE: [&str; 6] = ["szcs", "bv", "gj", "iy", "ckq", "mn"];
const KEYBOARD: [&str; 3] = ["qwertyuiop", "asdfghjkl", "zxcvbnm"];

/// One letter differs, and the typed word is unlikely to be a name of its own. "Marina" and "Martina"
/// are two names, as "Columbia" and "Colombia" are, while "Belgarno" and "Gonzales" are slips.
pub fn is_slip(said: &str, meant: &str) -> bool {
    let is_one_edit =
        said.len().abs_diff(meant.len()) <= 1 && strsim::osa_distance(said, meant) == 1;
    // "Peres" and "Pérez" sound the same, however short they are.
    if said
        .strip_suffix("es")
        .is_some_and(|it| Some(it) == meant.strip_suffix("ez"))
    {
        return true;
    }
    if sound_alike(said, meant) {
        return true;
    }
    if meant.chars().count() < MIN_LETTERS_FOR_A_SLIP || !is_one_edit {
        return false;
    }
    let [said, meant] = [said, meant].map(|it| it.chars().collect::<Vec<_>>());
    let (short, long) = match said.len() <= meant.len() {
        true => (said, meant),
        false => (meant, said),
    };
    let at = short.iter().zip(&long).take_while(|(a, b)| a == b).count();
    let is_last = at + 1 == long.len();
    if short.len() < long.len() {
        let is_doubled = at > 0 && long[at - 1] == long[at];
        let is_inner = at > 0 && !is_last;
        return is_inner && (is_doubled || is_droppable(&long, at));
    }
    let is_in = |groups: &[&str]| {
        let pairs = [[short[at], long[at]], [long[at], short[at]]].map(String::from_iter);
        groups
            .iter()
            .any(|group| pairs.iter().any(|it| group.contains(it)))
    };
    let is_swap = short[at + 1..] != long[at + 1..];
    match at {
        0 => false,
        _ if is_last => is_in(&["sz"]),
        _ if is_swap => at + 2 < long.len(),
        _ => short.len() >= MIN_LETTERS_FOR_ANY_SLIP || is_in(&SOUNDING_ALIKE) || is_in(&KEYBOARD),
    }
}

/// "Basquez" and "Vásquez" are one word to the ear. Short names differ by such a letter, as "Sara" and
/// "Sarah" do, so there it may only have moved, as in "Jhon".
fn sound_alike(said: &str, meant: &str) -> bool {
    const SOUNDS: [(&str, &str); 10] = [
        ("ch", "C"),
        ("sh", "S"),
        ("h", ""),
        ("v", "b"),
        ("z", "s"),
        ("ce", "se"),
        ("ci", "si"),
        ("ge", "je"),
        ("gi", "ji"),
        ("ll", "y"),
    ];

    let sound = |word: &str| {
        let respelled = |word: String, (from, to): &(&str, &str)| word.replace(from, to);
        SOUNDS.iter().fold(word.to_owned(), respelled)
    };
    let has_moved = || said.len() == meant.len() && said.contains('h') && meant.contains('h');
    let is_long = meant.len() >= MIN_LETTERS_FOR_A_SLIP;
    said != meant
        && said.len().abs_diff(meant.len()) <= 1
        && (is_long || has_moved())
        && sound(said) == sound(meant)
}

/// Whether the word without this inner letter reads as a slip: "northwnd" and "parqe" do.
fn is_droppable(word: &[char], at: usize) -> bool {
    let is_vowel = |at: usize| !is_consonant(word[at]);
    let leaves_no_vowel = is_vowel(at) && !is_vowel(at - 1) && !is_vowel(at + 1);
    let is_silent = matches!(word[at - 1..=at], [_, 'h'] | ['q' | 'g', 'u']);
    word.len() >= MIN_LETTERS_TO_DROP_ANY || leaves_no_vowel || is_silent
}

pub fn is_consonant(letter: char) -> bool {
    letter.is_ascii_alphabetic() && !"aeiou".contains(letter)
}
