//! Everyday Spanish and English words that belong to no subject, folded.

const ASKING: &str = "ahora busca buscame buscar consulta consultar dame dar darme das decime \
    decir decirme dice dices dime ensename favor gustaria hace hacer lista listame listar mostra \
    mostrame mostrar muestra muestrame necesito obten obtener pasame pasas podes podria podrias \
    porfa porfavor puede puedes puedo queria quiero quisiera sabe saber sabes tenemos tenes tengo \
    tiene tienen tienes traeme ver \
    find get give just know let like list look need now please see show tell up want wish";
const GREETINGS: &str = "ayuda buen buenas buenos hola hello help hey hi";
const PARTINGS: &str = "adios chau gracias bye goodbye thank thanks";
const CONFIRMING: &str = "confirma confirmado confirmar confirmo confirm confirmed";
const TIMES_OF_DAY: &str = "dia dias noches tal tardes afternoon evening good morning";
const ABILITIES: &str = "podes puedes sabes can";
const NAME_LINKS: &str = "da de del der di la las los of the van von";
const YES: &str = "claro correcto dale si correct ok okay sure true yeah yes";
const NO: &str = "no false nope";
const GIVING_UP: &str = "cancela cancelar dejalo nada ninguna ninguno olvidalo cancel neither \
    nevermind none stop";

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Whether the word only says that something is wanted, and not what.
pub fn is_courtesy(word: &str) -> bool {
    has(ASKING, word) || is_greeting(word)
}

pub fn is_greeting(word: &str) -> bool {
    has(GREETINGS, word) || is_parting(word)
}

pub fn is_parting(word: &str) -> bool {
    has(PARTINGS, word)
}

pub fn is_assent(word: &str) -> bool {
    has(YES, word) || has(CONFIRMING, word)
}

pub fn is_time_of_day(word: &str) -> bool {
    has(TIMES_OF_DAY, word)
}

/// Whether the word asks about an ability, as in "what can you do?".
pub fn is_ability(word: &str) -> bool {
    has(ABILITIES, word)
}

/// Whether the word may stand in lower case inside a name.
pub fn is_name_link(word: &str) -> bool {
    has(NAME_LINKS, word)
}

pub fn yes_or_no(word: &str) -> Option<bool> {
    (has(YES, word) || has(NO, word)).then(|| has(YES, word))
}

pub fn is_giving_up(word: &str) -> bool {
    has(GIVING_UP, word) || has(NO, word)
}
