import { byId } from "./dom.js";
import { keepFresh } from "./live.js";

keepFresh("live", Number(byId("live").dataset.everyMs));
