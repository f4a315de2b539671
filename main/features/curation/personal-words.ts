// What the values of personal data are recognised by. All are in lower case and without accents.

const setOf = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

/** Common given names and surnames of many countries. A column of people has plenty of them, though never only these. */
export const personNames = setOf(`
  aarav aaron abdul abdullah abigail ada adam aditya adrian agnieszka ahmad ahmed aisha akira alan albert alberto
  alejandro alessandro alex alexander alexandra alexei ali alice alicia amanda amelia amina amir amit amy ana ananya anders
  andre andrea andreas andrew andrzej angela anil anita ann anna anne anthony antonio arjun arthur ashley astrid ayse
  barbara beatriz ben benjamin bernard betty bill bob brandon brenda brian bruce bruno camille carl carla carlos carmen
  carol caroline catherine charles charlotte cheryl chiara chinedu chloe chris christian christina christine christopher
  claire clara claudia colin cynthia dan daniel daniela dave david deborah deepak denise dennis diana diane diego dmitri
  donald donna dorothy douglas dylan eduardo edward elena eleanor elif elizabeth ella ellen emeka emily emma emre eric erik
  ethan eva eve evelyn fatima fatma felix fernando fiona francesca francesco francisco francois frank gabriel gabriela gary
  george gerald giovanni giulia giuseppe gloria grace graham gregory hana hannah hans harold harry haruto hassan heather
  helen helena henry hiroshi hugo hussein ian ibrahim igor ines ingrid irina isaac isabel isabella isabelle ivan jack jacob
  jacqueline jacques james jan jane janet jason javier jean jeffrey jennifer jeremy jessica jim joan joanna joao joe johan
  john jonas jonathan jorge jose joseph joshua joyce juan judith julia julie julien jurgen justin karen karim karl
  katarzyna kate katherine kathleen keith kelly kenji kenneth kevin khalid kimberly klaus kofi krzysztof kwame kyle lars
  laura lauren lawrence layla lea leila lena leo liam linda lisa lorenzo louis louise luca lucas lucia lucy luis lukas luke
  manuel marc marco margaret maria mariam marie mario mark marta martha martin mary mateo matteo matthew maya megan mehmet
  mei melissa mia michael michel michelle miguel mike mohamed mohammad mohammed monica monika muhammad mustafa nadia nancy
  natalia natalie nathan neha ngozi nicholas nicolas nicole nina noah nora olga oliver olivia omar oscar pablo pamela paolo
  patricia patrick paul paula pedro peter petra philip philippe pierre piotr pooja priya rachel rafael rahul raj rajesh
  ravi raymond rebecca ricardo richard robert roberto roger ronald rosa ruth ryan sabine sam samantha samuel sandra sanjay
  sara sarah scott sean sebastian sergei sergio sharon shirley silvia simon siobhan sofia sophia sophie stefan stephanie
  stephen steve steven sunil sunita susan sven svetlana takashi tatiana teresa thomas tim timothy tom tomas tomasz tyler
  ursula valentina vanessa victor vikram vincent vladimir walter wei william wolfgang yan yasmin yuki yusuf zainab zoe
  adams adeyemi allen alvarez andersen anderson andersson bailey baker becker bennett bianchi brown campbell carter chan
  chaudhary chen choi clark clarke cohen collins cooper costa cruz das davies davis demir diallo diaz dubois edwards evans
  fernandez ferreira fischer flores garcia gomez gonzalez gupta gutierrez hansen harris hernandez hoffmann huang hughes
  hussain ito ivanov ivanova jackson jensen johansson johnson jones kaur kaya khan kim kobayashi kowalski kumar larsen lee
  lefebvre lewis li lin liu lopez martinez mensah meyer miller mitchell moore morales moreau morris mueller muller murphy
  nakamura nelson nguyen nielsen novak nowak obrien okafor oliveira olsen ortiz parker patel pereira perez petrov pham
  phillips rahman ramirez rao reddy reyes rivera roberts robinson rodriguez rossi russo sanchez santos sato schmidt
  schneider shah sharma silva singh smith stewart sullivan suzuki takahashi tanaka taylor thompson torres tran tremblay
  turner wagner walker walsh wang watanabe watson weber williams wilson wong wright wu xu yamamoto yang yilmaz zhang zhao
`);

/** A name with one of these is that of an organisation or a place, even if it is called after someone. */
export const notPeople = setOf(`
  academy ag agency airport and associates association avenue bakery bank bar beach cafe care center centre church city
  clinic club co college company corp corporation council county department foundation gmbh group health holdings home
  hospital hotel house inc industries institute island lake library limited llc llp lodge ltd manor market medical mount
  museum office partners pharmacy plc port residence restaurant river road saint san santa school services shop solutions
  sons st station store street supplies systems the trust university
`);

const anyOf = (words: string): RegExp => new RegExp(`\\b(${words.trim().replace(/\s*,\s*/g, '|')})\\b`);

/** Words that are also colours or regions count only beside one of `ethnicGroups`. */
export const looseEthnicGroups = anyOf('white, black, asian, african, arab, chinese, indian, mixed');
export const ethnicGroups = anyOf(`
  caucasian, hispanic, latin[oax], african american, afro \\w+, (white|black|asian) (british|irish|african|caribbean|other),
  pacific islander, native (american|hawaiian), american indian, alaska native, indigenous, aboriginal, first nations, metis,
  inuit, maori, roma, gypsy, (south|east) asian, mixed (race|ethnic\\w*), multiracial, biracial, two or more races`);

export const religions = anyOf(`
  christian(ity)?, catholic, protestant, anglican, orthodox, baptist, methodist, lutheran, evangelical, mormon, muslim, islam,
  sunni, shia, jewish, judaism, hindu(ism)?, buddhis[tm], sikh(ism)?, jain, atheist, agnostic, no religion`);

export const orientations = anyOf('(hetero|homo|bi|pan|a)sexual, straight, gay, lesbian, queer');

export const parties = anyOf(`
  democrat(ic|s)?, republican, conservative, labour, liberal, libertarian, socialist, communist, green party, (left|right) wing`);

export const conditions = anyOf(`
  diabet(es|ic), hypertension, asthma, cancer, \\w+(itis|noma|coma|phoma|a?emia|pathy|plegia), depression, anxiety, hiv, aids,
  copd, dementia, alzheimer\\w*, parkinson\\w*, epilepsy, stroke, migraine, obesity, schizophrenia, bipolar, autism, adhd, ptsd,
  pneumonia, influenza, flu, covid, measles, malaria, tuberculosis, eczema, fracture, pregnan(t|cy), allerg(y|ies), infection,
  disease, disorder, syndrome, \\w+(sclerosis|porosis), heart (failure|attack)`);
