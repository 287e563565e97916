import { candidateAdvice, playerAlone } from "../../lib/advice.js";

export default candidateAdvice(playerAlone, 6);
