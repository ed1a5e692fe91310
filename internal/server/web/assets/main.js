import { collectionsPage } from "./pages/collections.js";
import { duplicatesPage } from "./pages/duplicates.js";
import { evaluationPage } from "./pages/evaluation.js";
import { imagesPage } from "./pages/images.js";
import { indexPage } from "./pages/indexing.js";
import { jobsPage } from "./pages/jobs.js";
import { matrixPage } from "./pages/matrix.js";
import { searchPage } from "./pages/search.js";
import { framed } from "./parts/frame.js";
import { acceptDropsAndPastes } from "./parts/upload.js";
import { start } from "./router.js";

acceptDropsAndPastes();
start({
  "/": collectionsPage,
  "/jobs": jobsPage,
  "/collections/*": framed(imagesPage),
  "/collections/*/search": framed(searchPage),
  "/collections/*/duplicates": framed(duplicatesPage),
  "/collections/*/matrix": framed(matrixPage),
  "/collections/*/evaluation": framed(evaluationPage),
  "/collections/*/index": framed(indexPage),
});
